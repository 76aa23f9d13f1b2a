//! Reads the configuration file into the commands' defaults, so that flags and variables win over it
//! and each option is defined once.

use std::{collections::BTreeSet, fs, path::Path};

use anyhow::{Context, Result, anyhow, bail};
use clap::{Arg, Command};
use toml::{Table, Value};

pub fn apply(mut definition: Command, file: &Path) -> Result<Command> {
    let name = file.display();
    let text = fs::read_to_string(file).with_context(|| format!("cannot read --config {name}"))?;
    // The library's own message quotes the line, which may hold a password.
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        anyhow!("{name}, line {line}: {}", error.message())
    })?;

    let options = definition.get_subcommands().flat_map(Command::get_arguments).filter(|arg| is_setting(arg));
    let known: BTreeSet<String> = options.filter_map(Arg::get_long).map(Into::into).collect();
    for (key, value) in table {
        let long = key.replace('_', "-");
        if !known.contains(&long) {
            bail!(
                "{name} has an unknown option `{key}`; the options are {}",
                Vec::from_iter(known).join(", ")
            );
        }
        let values = texts("", value);
        definition = definition.mut_subcommands(|command| {
            command.mut_args(|arg| match arg.get_long() == Some(&long) && is_setting(&arg) {
                true => arg.default_values(values.clone()).hide_default_value(true),
                false => arg,
            })
        });
    }
    Ok(definition)
}

/// Options that say how Logvane is set up have a variable. The others belong to one call.
fn is_setting(arg: &Arg) -> bool {
    arg.get_env().is_some()
}

/// A list repeats the flag, and a table gives `KEY=VALUE` pairs, with the dots of nested keys kept.
fn texts(key: &str, value: Value) -> Vec<String> {
    let pair = |text: String| vec![if key.is_empty() { text } else { format!("{key}={text}") }];
    match value {
        Value::Array(items) => items.into_iter().flat_map(|item| texts(key, item)).collect(),
        Value::Table(table) => {
            let dotted = |inner: String| if key.is_empty() { inner } else { format!("{key}.{inner}") };
            table.into_iter().flat_map(|(inner, value)| texts(&dotted(inner), value)).collect()
        }
        Value::String(text) => pair(text),
        other => pair(other.to_string()),
    }
}
