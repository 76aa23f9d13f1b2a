use logvane_parse::{exception_classes, has_stack};

#[test]
fn finds_traces_and_their_classes() {
    let frame = "\tat java.base/a.B$1.run(B.java:1) ~[job.jar:?]";
    let chain =
        format!("m\na.Boom: x\n{frame}\n\tSuppressed: a.Side\nCaused by: a.B$BadError: y\n\t... 2 more");
    for (message, classes) in [
        (chain.as_str(), &["a.Boom", "a.Side", "a.B$BadError"][..]),
        (&format!("m\na.SqlException: two\nlines\n{frame}"), &["a.SqlException"]),
        (&format!("Exception in thread \"main\" java.lang.Error: x\n{frame}"), &["java.lang.Error"]),
        (&format!("no newline java.io.IOException\n{frame}"), &["java.io.IOException"]),
        ("Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'a'", &["KeyError"]),
        ("panic: x\n\ngoroutine 1 [running]:\nmain.main()", &[]),
    ] {
        assert!(has_stack(message), "{message}");
        assert_eq!(exception_classes(message).collect::<Vec<_>>(), classes);
    }
}

#[test]
fn prose_is_no_trace() {
    for message in ["java.io.IOException: retrying", "meet\n  at 5.30 (sharp)", "x\nCaused by: rain"] {
        assert_eq!((has_stack(message), exception_classes(message).next()), (false, None), "{message}");
    }
}
