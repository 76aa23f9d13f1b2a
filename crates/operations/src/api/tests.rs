use std::collections::{BTreeSet, HashMap};

use logvane_model::{LogFilter, Order, PageRequest, Registration};
use serde_json::{Value, json};

use super::*;
use crate::{Visitor, visit_all};

fn read<O: ApiOperation>(path: &[(&str, &str)], query: &str, body: &str) -> Result<Value> {
    let path: HashMap<_, _> =
        path.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let query = QueryString::parse(query, &O::describe().query_names)?;
    Ok(json!(O::read(&Incoming { path, query, body: body.as_bytes() })?))
}

#[track_caller]
fn assert_read_as_written<O: ApiOperation>(request: O, path: &[(&str, &str)]) {
    let written = request.write().unwrap();
    let query = serde_urlencoded::to_string(&written.query).unwrap();
    assert_eq!(read::<O>(path, &query, &written.json_body.unwrap_or_default()), Ok(json!(request)));
}

#[test]
fn a_server_reads_what_a_client_wrote() {
    let filter = LogFilter { q: Some("a&b=行 +1%".into()), subtask: Some(0), ..LogFilter::default() };
    let page = PageRequest { limit: Some(3), order: Order::Asc, highlight: true, ..PageRequest::default() };
    let registration = Registration { pipeline: Some("orders".into()), ..Registration::default() };
    assert_read_as_written(crate::logs(filter.clone(), page), &[]);
    assert_read_as_written(crate::histogram(filter.clone(), Some(7)), &[]);
    assert_read_as_written(crate::values(filter, "logger".into(), None), &[]);
    assert_read_as_written(crate::forget_instance("run".into(), true), &[("id", "run")]);
    assert_read_as_written(crate::register("run".into(), registration), &[("id", "run")]);
}

#[test]
fn a_value_stays_one_segment_of_the_path_whatever_it_holds() {
    let written = crate::pull("{file}".into(), "a/b".into(), "x.log".into()).write().unwrap();
    assert_eq!(written.path, ["clusters", "{file}", "processes", "a/b", "files", "x.log", "pull"]);
}

#[test]
fn a_parameter_is_refused_when_it_is_unknown_bad_repeated_or_missing() {
    let refusal = |query| read::<crate::forget_source>(&[("id", "1")], query, "").unwrap_err().message;
    assert_eq!(refusal("dryrun=true"), "`dryrun` is not a parameter here; use dry_run");
    assert!(refusal("dry_run=yes").starts_with("bad parameter dry_run: "));
    assert_eq!(refusal("dry_run=true&dry_run=false"), "bad parameter duplicate field `dry_run`");
    let missing = read::<crate::compare>(&[], "instance=&with=b", "").unwrap_err();
    assert_eq!(missing.message, "bad parameter missing field `instance`");
}

#[test]
fn each_declaration_has_a_name_of_its_own_and_an_argument_for_each_placeholder() {
    struct Check(BTreeSet<&'static str>);

    impl Visitor for Check {
        fn operation<O: Operation>(&mut self) {
            assert!(self.0.insert(O::NAME), "{} is declared twice", O::NAME);
        }

        fn api_operation<O: ApiOperation>(&mut self, path: &'static str) {
            let entry = json!(O::describe().entry);
            let mut arguments = Vec::new();
            for parameter in entry["parameters"].as_array().into_iter().flatten() {
                if parameter["in"] == "path" {
                    arguments.push(format!("{{{}}}", parameter["name"].as_str().unwrap()));
                }
            }
            let placeholders: Vec<_> = path.split('/').filter(|segment| segment.starts_with('{')).collect();
            assert_eq!(arguments, placeholders, "{}", O::NAME);
        }
    }

    let mut check = Check(BTreeSet::new());
    visit_all(&mut check);
    assert!(check.0.len() > 30);
}
