//! Recognises the well-known reasons for a failed deploy.

use logvane_model::{Advice, Cause};

const NO_EXECUTE: [&str; 3] = [
    "No jobs included in application",
    "The application contains no execute() calls",
    "didn't contain a Flink job",
];
const UNFIT_SAVEPOINT: [&str; 2] =
    ["Cannot map checkpoint/savepoint state", "There is no operator for the state"];

pub(super) fn advice_for(causes: &[Cause], text: &str) -> Option<Advice> {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let entry_class =
        || text.split_once("The program's entry point class '")?.1.split_once("' was not found");
    if let Some((class, _)) = entry_class() {
        Some(Advice::MissingEntryClass { class: class.into() })
    } else if says(&NO_EXECUTE) {
        Some(Advice::NoExecute)
    } else if says(&UNFIT_SAVEPOINT) {
        Some(Advice::SavepointDoesNotFit)
    } else {
        causes.iter().rev().find_map(advice_for_cause)
    }
}

fn advice_for_cause(Cause { class, message, .. }: &Cause) -> Option<Advice> {
    // Other messages of these classes are sentences, such as `Could not initialize class X`.
    let named_class = || {
        Some(message.replace('/', ".")).filter(|name| !name.is_empty() && !name.contains(char::is_whitespace))
    };
    match class.rsplit('.').next()? {
        "ClassNotFoundException" | "NoClassDefFoundError" => {
            named_class().map(|class| Advice::MissingClass { class })
        }
        "NotSerializableException" => named_class().map(|class| Advice::NotSerializable { class }),
        "NoResourceAvailableException" => Some(Advice::NoSlots),
        _ if ["org.apache.calcite.", "org.apache.flink.table."].iter().any(|sql| class.starts_with(sql)) => {
            sql_place(message)
        }
        _ => None,
    }
}

/// Reads `at line 1, column 21` and `From line 2, column 7 to ...`.
fn sql_place(message: &str) -> Option<Advice> {
    let (before, after) = message.split_once(", column ")?;
    let line = before.rsplit_once("line ")?.1.parse().ok()?;
    let column = after.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    Some(Advice::BadSql { line, column })
}
