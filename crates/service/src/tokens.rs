//! Tokens, and the sessions that browsers trade them for. Only hashes are stored.
//!
//! A secret is 256 random bits, so a fast hash protects it and guessing needs no rate limit.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use logvane_model::{Error, ErrorKind, Reason, Result, Role, Time, Token, TokenRequest};
use logvane_store::{Fact, FactKey};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Caller, Core, Right, Service, clusters::check_id, digest};

/// A revocation through another server takes effect within this time.
const TRUSTED_FOR: Duration = Duration::from_secs(2);

#[derive(Clone, Serialize, Deserialize)]
struct Credential {
    hash: String,
    token: Token,
    /// For a session: the hash of its token, and when it ends.
    session: Option<(String, Time)>,
    is_revoked: bool,
}

impl Fact for Credential {
    const KIND: &'static str = "credential";

    fn key(&self) -> FactKey {
        FactKey::of(&self.hash)
    }
}

/// The callers that were found valid lately, by the hash of their secret. One with no time never ends.
#[derive(Default)]
pub struct Credentials(Mutex<HashMap<String, (Option<Instant>, Caller)>>);

impl Service {
    pub const SESSION_LASTS: Duration = Duration::from_secs(30 * 86_400);

    /// The same for all servers that honour the same sessions, and for no other.
    pub fn realm(&self) -> String {
        digest(&[&self.0.store.id().to_string()])
    }

    /// The caller whose token or session this is.
    pub async fn authenticate(&self, secret: &str) -> Result<Option<Caller>> {
        self.caller_with(hash_of(secret)).await
    }

    /// Trades a token for a session's secret, so that a browser never keeps the token.
    pub async fn sign_in(&self, token: &str) -> Result<String> {
        let hash = hash_of(token);
        self.blocking(move |core| {
            let refused = |message| Error::new(ErrorKind::Forbidden, message);
            let credential = core.valid_credential(&hash)?.filter(|credential| credential.session.is_none());
            let credential =
                credential.ok_or(refused("this token is not valid; make one with `logvane token create`"))?;
            if credential.token.role == Role::Agent {
                return Err(refused(
                    "an agent's token only sends logs; sign in with a viewer's or an operator's",
                ));
            }
            let (secret, until) =
                (new_secret(), Time::now().plus_millis(Self::SESSION_LASTS.as_millis() as i64));
            core.store.catalog().put(&Credential {
                hash: hash_of(&secret),
                session: Some((hash, until)),
                ..credential
            })?;
            Ok(secret)
        })
        .await
    }

    pub async fn sign_out(&self, caller: &Caller) -> Result<()> {
        let Some(hash) = caller.credential.clone().filter(|_| caller.has_session) else { return Ok(()) };
        self.blocking(move |core| {
            core.store.catalog().get(&FactKey::of(&hash))?.map_or(Ok(()), |session| core.revoke(session))
        })
        .await
    }

    /// A secret that works until this server stops, for commands that can read its data folder.
    pub fn local_secret(&self) -> String {
        let secret = new_secret();
        self.0.credentials.0.lock().insert(hash_of(&secret), (None, Caller::LOCAL));
        secret
    }

    pub async fn create_token(
        &self,
        caller: &Caller,
        TokenRequest { name, role }: TokenRequest,
    ) -> Result<Token> {
        caller.require(Right::Operate)?;
        check_id("token's name", &name)?;
        let token =
            Token { name, role, created: Time::now(), created_by: caller.name.to_string(), secret: None };
        self.blocking(move |core| {
            if core.tokens()?.iter().any(|known| known.token.name == token.name) {
                return Err(Error::invalid(format!(
                    "a token is called {} already; revoke it, or choose another name",
                    token.name
                )));
            }
            let secret = new_secret();
            core.store.catalog().put(&Credential {
                hash: hash_of(&secret),
                token: token.clone(),
                session: None,
                is_revoked: false,
            })?;
            Ok(Token { secret: Some(secret), ..token })
        })
        .await
    }

    /// Those that are not revoked, by name.
    pub async fn tokens(&self, caller: &Caller) -> Result<Vec<Token>> {
        caller.require(Right::Operate)?;
        self.blocking(|core| Ok(core.tokens()?.into_iter().map(|credential| credential.token).collect()))
            .await
    }

    /// Its sessions and open tails end with it.
    pub async fn revoke_token(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.require(Right::Operate)?;
        let name = name.to_owned();
        self.blocking(move |core| {
            let named: Vec<_> = core.tokens()?.into_iter().filter(|known| known.token.name == name).collect();
            if named.is_empty() {
                return Err(Error::not_found(format!(
                    "no token is called {name}; `logvane token list` lists them"
                )));
            }
            named.into_iter().try_for_each(|token| core.revoke(token))
        })
        .await
    }

    /// For a call that lasts: fails once the caller's token is revoked.
    pub(crate) async fn confirm(&self, caller: &Caller) -> Result<()> {
        match &caller.credential {
            Some(hash) if self.caller_with(hash.clone()).await?.is_none() => {
                Err(Error::new(ErrorKind::Forbidden, "this token or session has ended; sign in again")
                    .because(Reason::SessionEnded))
            }
            _ => Ok(()),
        }
    }

    async fn caller_with(&self, hash: String) -> Result<Option<Caller>> {
        let known = self.0.credentials.0.lock().get(&hash).cloned();
        if let Some((checked, caller)) = &known
            && checked.is_none_or(|checked| checked.elapsed() < TRUSTED_FOR)
        {
            return Ok(Some(caller.clone()));
        }
        self.blocking(move |core| {
            let caller = match core.valid_credential(&hash) {
                Ok(credential) => credential.map(|Credential { hash, token, session, .. }| Caller {
                    credential: Some(hash),
                    has_session: session.is_some(),
                    ..Caller::named(&token.name, token.role)
                }),
                // Nothing can be revoked while the store is down, and users should see that it is.
                Err(error) => Some(known.ok_or(error)?.1),
            };
            match &caller {
                Some(caller) => {
                    core.credentials.0.lock().insert(hash, (Some(Instant::now()), caller.clone()))
                }
                None => core.credentials.0.lock().remove(&hash),
            };
            Ok(caller)
        })
        .await
    }
}

impl Core {
    fn tokens(&self) -> Result<Vec<Credential>> {
        let mut tokens: Vec<Credential> = self.store.catalog().list(&FactKey::ALL)?;
        tokens.retain(|credential| credential.session.is_none() && !credential.is_revoked);
        tokens.sort_by(|a, b| a.token.name.cmp(&b.token.name));
        Ok(tokens)
    }

    fn valid_credential(&self, hash: &str) -> Result<Option<Credential>> {
        // The key is a short hash of this one, so the whole must be compared too.
        let stored = self.store.catalog().get::<Credential>(&FactKey::of(&hash))?;
        let Some(credential) = stored.filter(|stored| stored.hash == hash && !stored.is_revoked) else {
            return Ok(None);
        };
        let is_valid = match &credential.session {
            Some((token, until)) => Time::now() < *until && self.valid_credential(token)?.is_some(),
            None => true,
        };
        Ok(is_valid.then_some(credential))
    }

    fn revoke(&self, credential: Credential) -> Result<()> {
        self.store.catalog().put(&Credential { is_revoked: true, ..credential })?;
        self.credentials.0.lock().retain(|_, (checked, _)| checked.is_none());
        self.live.wake_followers();
        Ok(())
    }
}

fn new_secret() -> String {
    format!("lv_{:032x}{:032x}", rand::random::<u128>(), rand::random::<u128>())
}

fn hash_of(secret: &str) -> String {
    format!("{:x}", Sha256::digest(secret.trim()))
}
