//! What to add to Flink, for the platform and the route that the URL names.

use leptos::{html, prelude::*};
use logvane_model::{Platform, Recipe, RecipeFile, RecipeRequest, Route};
use logvane_operations as operations;

use crate::{
    Address, Page, address::Key, frame::refresh_problem, navigation::use_navigation, poll::poll,
    text::use_lang, widgets::copy_button,
};

const PERIOD_MS: u32 = 60_000;
/// With their names in the URL, where the default has none.
const PLATFORMS: [(Platform, &str); 3] =
    [(Platform::Standalone, ""), (Platform::Yarn, "yarn"), (Platform::Kubernetes, "kubernetes")];
const ROUTES: [(Route, &str); 4] = [
    (Route::Direct, ""),
    (Route::Kafka, "kafka"),
    (Route::KafkaNoJar, "kafka-no-jar"),
    (Route::Keyed, "keyed"),
];

pub fn address(cluster: &str, route: Route) -> Address {
    let name = ROUTES.iter().find(|(it, _)| *it == route).map_or("", |(_, name)| name);
    Address::from(Page::Setup).with(Key::Route, name).with(Key::Cluster, cluster)
}

fn named<T: Copy + Default>(choices: &[(T, &str)], name: Option<&str>) -> T {
    choices.iter().find(|(_, it)| Some(*it) == name).map(|(choice, _)| *choice).unwrap_or_default()
}

pub fn settings() -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    // Only the browser knows by which name it reached this server.
    let own_url = RwSignal::new(String::new());
    Effect::new(move || own_url.set(location().origin().unwrap_or_default() + &navigation.base()));
    let request = Memo::new(move |_| {
        let address = navigation.address();
        RecipeRequest {
            platform: named(&PLATFORMS, address.get(Key::Platform)),
            route: named(&ROUTES, address.get(Key::Route)),
            cluster: address.get(Key::Cluster).map(str::to_owned),
            url: Some(address.get(Key::Url).map_or_else(|| own_url.get(), str::to_owned)),
        }
    });
    let recipe = poll(None, PERIOD_MS, move || request.get(), operations::recipe);

    let (section, cluster) = (NodeRef::<html::Section>::new(), navigation.value(Key::Cluster));
    // A link that names a cluster leads here, which can be below the screen.
    Effect::new(move || {
        if cluster.read().is_some() && recipe.value.read().is_some() {
            section.get().inspect(|section| section.scroll_into_view());
        }
    });
    let platforms = PLATFORMS.map(|(platform, name)| (name, t.platform(platform)));
    let routes = ROUTES.map(|(route, name)| (name, t.route(route).0));
    view! {
        <section class="card settings" node_ref=section>
            <h2>{t.settings()}</h2>
            <div class="settings-choices">
                {choices(t.runs_on(), Key::Platform, &platforms)}
                {choices(t.lines_travel(), Key::Route, &routes)}
                {field(t.cluster_name(), Key::Cluster, Signal::stored("flink".to_owned()))}
                {field(t.logvane_url(), Key::Url, own_url.into())}
            </div>
            <p class="muted">{move || t.route(request.read().route).1}</p>
            {refresh_problem(recipe.error)}
            {move || recipe.value.get().map(|recipe| steps(recipe, request.read().platform))}
        </section>
    }
    .into_any()
}

/// `options` are values of the parameter, with their labels.
fn choices(label: &'static str, key: Key, options: &[(&'static str, &'static str)]) -> AnyView {
    let navigation = use_navigation();
    let option = |&(value, label): &(&'static str, &'static str)| {
        let is_chosen = move || navigation.address().get(key).unwrap_or_default() == value;
        view! { <a href=move || navigation.href_with(key, value) aria-current=move || is_chosen().then_some("true")>{label}</a> }
    };
    view! {
        <div role="group" aria-label=label>
            {label}
            <div class="segments">{options.iter().map(option).collect_view()}</div>
        </div>
    }
    .into_any()
}

fn field(label: &'static str, key: Key, default: Signal<String>) -> AnyView {
    let navigation = use_navigation();
    let value = navigation.value(key);
    let typed = move |event| {
        navigation.replace(navigation.address_untracked().with(key, &event_target_value(&event)))
    };
    view! {
        <label>
            {label}
            <input
                class="field"
                spellcheck="false"
                placeholder=move || default.get()
                prop:value=move || value.get().unwrap_or_default()
                on:input=typed
            />
        </label>
    }
    .into_any()
}

fn steps(recipe: Recipe, platform: Platform) -> AnyView {
    let t = use_lang();
    let (place_jars, finish) = t.platform_steps(platform);
    let has_own_jar = recipe.jars.iter().any(|jar| jar.starts_with("logvane"));
    let jars = recipe.jars.into_iter().map(|jar| view! { <code class="tag">{jar}</code> }).collect_view();
    let file = |RecipeFile { path, text }| {
        let shown = text.trim().to_owned();
        view! {
            <li>
                <header>{t.append_to()} <code class="tag">{path}</code> {copy_button(move || text.clone())}</header>
                <pre tabindex="0">{shown}</pre>
            </li>
        }
    };
    view! {
        <ol class="recipe">
            <li>
                <header>{place_jars} {jars}</header>
                {has_own_jar.then(|| view! { <p class="muted">{t.jar_source()}</p> })}
            </li>
            {recipe.files.into_iter().map(file).collect_view()}
            <li><header>{finish}</header></li>
        </ol>
    }
    .into_any()
}
