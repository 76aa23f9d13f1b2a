use crate::*;

#[test]
fn a_flag_wins_over_a_variable_and_that_over_the_file() {
    let folder = Folder::new();
    let line = |message| format!("2027-01-02 10:00:00,000 INFO  demo.Job [] - {message}\n");
    folder.write("logvane.toml", "\u{feff}# Our settings\r\ntimezone = \"+01:00\"\r\n");
    for (name, variable, flag) in [
        ("file", None, &[][..]),
        ("variable", Some("+02:00"), &[]),
        ("flag", Some("+02:00"), &["--timezone", "+03:00"]),
    ] {
        folder.write(name, line(name));
        let mut command = folder.command(&[&["import", name, "--config", "logvane.toml"], flag].concat());
        assert!(
            command.envs(variable.map(|zone| ("LOGVANE_TIMEZONE", zone))).output().unwrap().status.success()
        );
    }
    assert_eq!(Vec::from_iter(folder.out(&["logs"]).lines().map(|line| &line[11..13])), ["07", "08", "09"]);
    assert_eq!(folder.messages(&[]), ["flag", "variable", "file"]);
}

#[test]
fn tables_in_the_file_name_clusters_and_no_password_is_shown() {
    let folder = Folder::new();
    let unused = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = unused.local_addr().unwrap();
    folder.write(
        "logvane.toml",
        format!("base_path = \"/x\"\n[flink]\neast = \"http://me:hunter2@{address}\"\n"),
    );
    let server = folder.serve(&["--config", &folder.path("logvane.toml")]);
    assert!(server.url.ends_with("/x"));
    let clusters = server.get("clusters");
    assert_eq!(clusters[0]["name"], "east");
    assert!(!clusters.to_string().contains("hunter2"));
    assert!(!folder.out(&["serve", "--config", "logvane.toml", "--help"]).contains("hunter2"));

    folder.write("bad.toml", "\nkafka-option = [\"sasl.password=hunter2\n");
    let refusal = folder.refusal(&["serve", "--config", "bad.toml"]);
    assert!(refusal.contains("bad.toml, line 2") && !refusal.contains("hunter2"), "{refusal}");
}

#[test]
fn bad_options_are_refused_before_anything_is_made() {
    let folder = Folder::new();
    folder.write("typo.toml", "lisen = \"x\"\n");
    for (args, remedy) in [
        (&["--trusted-proxy", "proxy.example"][..], "10.0.0.0/8"),
        (&["--listen", "8090"], "is not an address"),
        (&["--base-path", "/a b"], "plain path"),
        (&["--config", "typo.toml"], "unknown option `lisen`"),
        (&["--flume-table", "xz:t"], "add --hbase"),
        (&["--data", "a", "--hbase", "b"], "give one of them"),
        (&["--topic", "t"], "add --kafka"),
        (&["--retention", "6m"], "1d or more"),
        (&["--timezone", "Mars/Olympus"], "not a time zone"),
        (&["--layout", "%d{"], "--layout cannot be read"),
    ] {
        let refusal = folder.refusal(&[&["serve"], args].concat());
        assert!(refusal.contains(remedy), "{args:?}: {refusal}");
    }
    assert!(!folder.0.path().join("data").exists());
}
