//! `logvane token`.

use anyhow::Result;
use logvane_model::TokenRequest;

use super::{table::print, words::local_time};
use crate::{
    cli::{Token, TokenAction},
    door::{Door, Missing},
};

pub async fn run(Token { action, target }: Token) -> Result<()> {
    // A token in a new store in the default folder would not open a server that has --data.
    let names_its_store = !target.store.as_flag().is_empty();
    let missing = match action {
        TokenAction::Create { .. } if names_its_store => Missing::Create,
        _ => Missing::Refuse,
    };
    let door = Door::to(&target, missing).await?;
    match action {
        TokenAction::Create { name, role } => {
            println!("{}", door.create_token(TokenRequest { name, role }).await?.secret.unwrap_or_default());
            eprintln!("Keep it: only its hash is stored.");
        }
        TokenAction::List { json } => {
            print(&door.tokens().await?, json, ["NAME", "ROLE", "CREATED", "BY"], |token| {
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
            door.revoke_token(&name).await?;
            println!("Revoked {name}.");
        }
    }
    Ok(())
}
