//! What to do while there are no pipelines.

use leptos::prelude::*;

use crate::{
    Page,
    frame::use_overview,
    navigation::use_navigation,
    text::use_lang,
    widgets::{Icon, copy_button, link_button},
};

pub fn first_run() -> AnyView {
    let (t, navigation, overview) = (use_lang(), use_navigation(), use_overview());
    let is_connected = move || {
        overview.value.read().as_ref().is_some_and(|it| !it.clusters.is_empty() || !it.topics.is_empty())
    };
    let ways = [
        (
            Icon::Graph,
            t.connect_flink(),
            t.connect_flink_detail(),
            "logvane serve --flink http://localhost:8081",
        ),
        (
            Icon::Server,
            t.connect_kafka(),
            t.connect_kafka_detail(),
            "logvane serve --kafka localhost:9092 --topic flink-logs",
        ),
        (Icon::Lines, t.connect_files(), t.connect_files_detail(), "logvane import $FLINK_HOME/log"),
    ];
    let way = |(icon, heading, detail, command): (Icon, &'static str, &'static str, &'static str)| {
        view! {
            <li>
                <div class="empty-icon">{icon.view()}</div>
                <div>
                    <h3>{heading}</h3>
                    <p>{detail}</p>
                </div>
                <div class="command">
                    <code>{command}</code>
                    {copy_button(move || command.into())}
                </div>
            </li>
        }
    };
    view! {
        <section class="card first-run">
            <header>
                <div>
                    <h2>{move || if is_connected() { t.no_jobs() } else { t.welcome() }}</h2>
                    <p>{move || if is_connected() { t.no_jobs_detail() } else { t.welcome_detail() }}</p>
                </div>
                {link_button(navigation.href(Page::Explore), t.open_explore())}
            </header>
            <ul>{ways.into_iter().map(way).collect_view()}</ul>
        </section>
    }
    .into_any()
}
