//! `logvane token`.

use anyhow::Result;
use logvane_model::{TokenRequest, is_dot_segment};
use logvane_operations as operations;

use super::{table::print, words::local_time};
use crate::{
    cli::{Token, TokenAction},
    client::{Client, IfNoStore},
};

pub async fn run(Token { action, target }: Token) -> Result<()> {
    // A token in a new store in the default folder would not open a server that has --data.
    let names_its_store = !target.store.as_flag().is_empty();
    let if_no_store = match action {
        TokenAction::Create { .. } if names_its_store => IfNoStore::Create,
        _ => IfNoStore::Refuse,
    };
    let client = Client::connect(&target, if_no_store).await?;
    match action {
        TokenAction::Create { name, role } => {
            let token = client.call(operations::create_token(TokenRequest { name, role })).await?;
            println!("{}", token.secret.unwrap_or_default());
            eprintln!("Keep it: only its hash is stored.");
        }
        TokenAction::List { json } => {
            let tokens = client.call(operations::tokens()).await?;
            print(&tokens, json, ["NAME", "ROLE", "CREATED", "BY"], |token| {
                [
                    token.name.clone(),
                    token.role.name().into(),
                    local_time(token.created),
                    token.created_by.clone(),
                ]
                .map(Some)
            })?
        }
        TokenAction::Revoke { name } => {
            if is_dot_segment(&name) {
                client.call(operations::revoke_named_token(name.clone())).await?;
            } else {
                client.call(operations::revoke_token(name.clone())).await?;
            }
            println!("Revoked {name}.");
        }
    }
    Ok(())
}
