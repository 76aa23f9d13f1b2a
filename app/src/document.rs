//! The HTML document around the app.

use leptos::prelude::*;

use crate::{App, Boot};

/// Where the server offers the files that a page loads.
#[derive(Clone)]
pub struct AssetUrls {
    pub script: String,
    pub wasm: String,
    pub styles: String,
    pub icon: String,
}

/// The whole page. Its one inline script and one inline style carry `nonce`.
pub fn render(boot: Boot, assets: &AssetUrls, nonce: &str) -> String {
    let owner = Owner::new_root(None);
    let html = owner.with(|| page(boot, assets.clone(), nonce.to_owned()).to_html());
    owner.unset_with_forced_cleanup();
    format!("<!DOCTYPE html>{html}")
}

fn page(boot: Boot, assets: AssetUrls, nonce: String) -> AnyView {
    let preferences = boot.preferences;
    let start = format!(
        "import init, {{ start }} from {};await init({{ module_or_path: {} }});start();",
        script_json(&assets.script),
        script_json(&assets.wasm),
    );
    let graph_share = format!(":root{{--graph-share:{}%}}", preferences.graph_share);
    let data = script_json(&boot);
    view! {
        <html lang=preferences.lang.tag() data-theme=preferences.theme.map(|theme| theme.name())>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>"Logvane"</title>
                <link rel="icon" type="image/svg+xml" href=assets.icon />
                <link rel="stylesheet" href=assets.styles />
                <link rel="modulepreload" href=assets.script nonce=nonce.clone() />
                <link rel="preload" href=assets.wasm r#as="fetch" crossorigin="anonymous" />
                <style nonce=nonce.clone() inner_html=graph_share></style>
                <script type="application/json" id=Boot::ELEMENT_ID inner_html=data></script>
                <script type="module" nonce=nonce inner_html=start></script>
            </head>
            <body>
                <App boot />
            </body>
        </html>
    }
    .into_any()
}

/// JSON that cannot end the script element that holds it.
fn script_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_cannot_close_its_script() {
        let text = "</script><!--";
        let json = script_json(&text);
        assert!(!json.contains('<'));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
