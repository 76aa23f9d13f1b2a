//! The live half of the feed: one websocket, reopened for ever, that resumes where it left off.

use std::time::Duration;

use leptos::prelude::*;
use logvane_model::{ErrorKind, LogPage, Marks, Record, TailMessage, TailRequest, Time};

use super::{FIRST_PATIENCE_MS, Feed, PAGE_RECORDS, Window, now};
use crate::{
    browser::{self, Socket, Task},
    poll::set_if_changed,
};

/// The server sends a heartbeat at least every 15 seconds.
const PATIENCE: Duration = Duration::from_secs(20);
/// Reading more at once would make the tab stutter.
const MESSAGE_RECORDS: usize = 600;
const FIRST_RETRY_MS: u32 = 250;
const LONGEST_RETRY_MS: u32 = 8000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connection {
    /// The time range has ended, so nothing is followed.
    NotNeeded,
    Connecting,
    Open,
    Reconnecting,
    /// The server refused, and would again.
    Refused,
}

impl Feed {
    pub(super) fn start_tail(self) {
        let until = self.filter.get_untracked().until;
        let is_ahead = |until: Time| until > now();
        let is_open_ended = until.is_none_or(|until| until.parse().is_ok_and(is_ahead));
        self.connection.set(if is_open_ended { Connection::Connecting } else { Connection::NotNeeded });
        self.tailing.set_value(is_open_ended.then(|| Task::spawn(self.tail())));
    }

    async fn tail(self) {
        let path = format!("{}/api/v1/tail", self.navigation.base());
        let mut request = TailRequest {
            filter: self.filter.get_untracked(),
            backlog: PAGE_RECORDS,
            resume: None,
            most: Some(MESSAGE_RECORDS),
            patience_ms: Some(FIRST_PATIENCE_MS),
            highlight: true,
        };
        let mut retry_ms = FIRST_RETRY_MS;
        loop {
            let socket =
                serde_json::to_string(&request).ok().and_then(|json| Socket::open(&path, json, PATIENCE));
            if let Some(socket) = socket
                && self.listen(socket, &mut request.resume).await
            {
                retry_ms = FIRST_RETRY_MS;
            }
            if self.connection.get_untracked() == Connection::Refused {
                return;
            }
            set_if_changed(self.connection, Connection::Reconnecting);
            browser::sleep(retry_ms).await;
            retry_ms = (retry_ms * 2).min(LONGEST_RETRY_MS);
        }
    }

    /// Reads until the connection ends, and returns whether it ever worked.
    async fn listen(self, mut socket: Socket, resume: &mut Option<Marks>) -> bool {
        let mut worked = false;
        while let Some(Ok(message)) =
            socket.receive().await.map(|text| serde_json::from_slice(text.as_bytes()))
        {
            match message {
                TailMessage::History { page, marks } => {
                    *resume = Some(marks);
                    self.join(page);
                }
                TailMessage::Records { records, marks, skipped_until, skipped, notices } => {
                    let known = resume.get_or_insert_default();
                    known.extend(marks);
                    self.note(&notices);
                    if let Some(time) = skipped_until {
                        self.unstored.set_value(known.clone());
                        self.skip(skipped.unwrap_or(0), time, |window| window.restart_after(time));
                    }
                    self.add(records);
                }
                TailMessage::Failed { error } => {
                    if error.kind != ErrorKind::Unavailable {
                        self.connection.set(Connection::Refused);
                        self.error.set(Some(error));
                    }
                    break;
                }
            }
            set_if_changed(self.connection, Connection::Open);
            worked = true;
        }
        worked
    }

    fn join(self, backlog: LogPage) {
        self.note(&backlog.notices);
        let (meets, is_empty) =
            self.window.with_untracked(|it| (it.meets(&backlog), it.records().is_empty()));
        // A backlog that ran out of patience has still searched all that is new since the first page.
        if meets || backlog.searched.is_some() {
            self.add(backlog.records);
        } else if is_empty {
            self.window.set(Window::new(backlog));
        } else {
            let until = backlog.next.unwrap_or_default().time;
            self.skip(0, until, |window| *window = Window::new(backlog));
        }
    }

    /// The window must never span a gap: a following reader moves past it, and any other stays before it.
    fn skip(self, count: u64, until: Time, move_past: impl FnOnce(&mut Window)) {
        *self.skipped.write().get_or_insert(0) += count;
        let following = self.following.get_untracked();
        if !following {
            *self.unseen.write() += count;
        }
        self.window.update(|window| {
            if following { move_past(window) } else { window.leave_live_end(until.max(now())) }
        });
    }

    fn add(self, records: Vec<Record>) {
        if records.is_empty() {
            return;
        }
        let following = self.following.get_untracked();
        let new = self.window.write().add_live(records, following);
        if !following {
            *self.unseen.write() += new as u64;
        }
    }
}
