//! An instance's debug switches: what is on, and turning them.

mod control;
mod options;
mod strips;

use js_sys::Date;
use leptos::{prelude::*, task::spawn_local};
use logvane_model::{Error, Level, Result, Switch, SwitchRequest};
use logvane_operations as operations;

pub(super) use self::{control::control, strips::strips};
use crate::{
    address::Key,
    browser::{self, Task},
    calls,
    navigation::{Navigation, use_navigation},
    poll::poll,
    text::{Lang, use_lang},
};

const PERIOD_MS: u32 = 2000;
const TICK_MS: u32 = 1000;

#[derive(Clone, Copy)]
pub struct Switches {
    instance: StoredValue<String>,
    on: RwSignal<Option<Vec<Switch>>>,
    /// How old `on` is. Its times are relative, because this clock need not agree with the server's.
    age_ms: RwSignal<i64>,
    /// Counts the turns made here, each of which makes the poll ask again at once.
    turns: RwSignal<u32>,
    error: RwSignal<Option<Error>>,
    navigation: Navigation,
    t: Lang,
}

impl Switches {
    pub fn of(instance: StoredValue<String>) -> Self {
        let (turns, age_ms) = (RwSignal::new(0), RwSignal::new(0));
        let key = move || (instance.get_value(), turns.get());
        let on = poll(None, PERIOD_MS, key, |(instance, _)| operations::switches(Some(instance))).value;
        Effect::new(move || {
            age_ms.set(0);
            if on.read().as_ref().is_some_and(|on| !on.is_empty()) {
                let received = Date::now();
                Task::spawn_until_cleanup(async move {
                    loop {
                        browser::sleep(TICK_MS).await;
                        age_ms.set((Date::now() - received) as i64);
                    }
                });
            }
        });
        let error = RwSignal::new(None);
        Self { instance, on, age_ms, turns, error, navigation: use_navigation(), t: use_lang() }
    }

    /// The switch on exactly this node or chain or, with none, on the whole instance.
    fn at(self, node: Option<&str>) -> Option<Switch> {
        let switch = self.on.read().iter().flatten().find(|it| it.node.as_deref() == node).cloned()?;
        (self.seconds_left(&switch) > 0).then_some(switch)
    }

    pub fn level_at(self, node: Option<&str>) -> Option<Level> {
        self.at(node).map(|switch| switch.rule.level)
    }

    fn seconds_left(self, switch: &Switch) -> u64 {
        u64::try_from(switch.rule.remaining_ms - self.age_ms.get()).unwrap_or(0).div_ceil(1000)
    }

    fn turn_on(self, request: SwitchRequest) {
        // A level filter would hide the very lines that are asked for.
        self.navigation.set(Key::Level, "");
        let request = SwitchRequest { instance: self.instance.get_value(), ..request };
        spawn_local(async move {
            self.turned(calls::call(operations::switch_on(request), self.t).await.map(drop))
        });
    }

    /// With no node, every switch of the instance.
    fn turn_off(self, node: Option<String>) {
        let request = operations::switch_off(Some(self.instance.get_value()), node);
        spawn_local(async move { self.turned(calls::call(request, self.t).await.map(drop)) });
    }

    /// The reader may have left the page by now.
    fn turned(self, outcome: Result<()>) {
        self.error.try_set(outcome.err());
        self.turns.try_update(|turns| *turns += 1);
    }
}
