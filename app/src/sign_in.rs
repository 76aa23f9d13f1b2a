//! The sign-in form. Whoever sees it may load nothing else, so it is one document with no script.

use leptos::prelude::*;

use crate::{Preferences, widgets::logo};

const STYLE: &str = include_str!("../../style/sign-in.css");

pub struct SignInPage<'a> {
    pub base: &'a str,
    /// The path to go on to.
    pub next: &'a str,
    /// A token was given, and was no good.
    pub was_refused: bool,
    /// What leads a command to the server's store, with a space before it.
    pub store_flags: &'a str,
    pub preferences: Preferences,
}

impl SignInPage<'_> {
    /// Its one inline style carries `nonce`.
    pub fn render(self, nonce: &str) -> String {
        let Preferences { lang: t, theme, .. } = self.preferences;
        let refusal = self.was_refused.then(|| view! { <p role="alert">{t.token_refused()}</p> });
        let page = view! {
            <html lang=t.tag() data-theme=theme.map(|theme| theme.name())>
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    <title>{format!("{} · Logvane", t.sign_in())}</title>
                    <link rel="icon" href="data:," />
                    <style nonce=nonce.to_owned() inner_html=STYLE></style>
                </head>
                <body>
                    <main>
                        <h1>{logo()} {t.sign_in_heading()}</h1>
                        <form method="post" action=format!("{}/sign-in", self.base)>
                            <label for="token">{t.token()}</label>
                            <input
                                id="token"
                                name="token"
                                type="password"
                                autocomplete="current-password"
                                placeholder="lv_…"
                                required
                                autofocus
                            />
                            <input type="hidden" name="next" value=self.next.to_owned() />
                            {refusal}
                            <button type="submit">{t.sign_in()}</button>
                        </form>
                        <p>{t.how_to_get_a_token()}</p>
                        <code>{format!("logvane token create NAME --role viewer{}", self.store_flags)}</code>
                    </main>
                </body>
            </html>
        };
        format!("<!DOCTYPE html>{}", page.into_any().to_html())
    }
}
