//! A deploy as Markdown, for a chat or a ticket.

use logvane_model::{Cause, Deploy, StepState};

use crate::text::Lang;

pub fn report(deploy: &Deploy, link: &str, t: Lang) -> String {
    let names = [Some(&deploy.id), deploy.pipeline.as_ref(), deploy.cluster.as_ref()];
    let names: Vec<_> = names.into_iter().flatten().map(String::as_str).collect();
    let mut parts = vec![
        format!("### {}: {}", t.outcome(deploy.outcome), names.join(" · ")),
        t.outcome_detail(deploy.outcome, deploy.evidence).into(),
    ];
    parts.extend(deploy.cause_is_missing.then(|| t.cause_missing().into()));
    if let Some(failure) = &deploy.failure {
        let frame = failure.user_frame.as_ref().map(|frame| format!("\n    at {frame}")).unwrap_or_default();
        parts.push(fenced(&format!("{}{frame}", failure.headline)));
        parts.extend(failure.advice.as_ref().map(|advice| t.advice(advice)));
    }
    let steps = deploy.steps.iter().filter(|step| step.state != StepState::NotReached).map(|step| {
        let time = step.time.map(|time| format!(" {time}")).unwrap_or_default();
        let failed =
            if step.state == StepState::Failed { format!(" **{}**", t.failed_here()) } else { String::new() };
        format!("- {}{time}{failed}", t.step(step.kind))
    });
    parts.push(steps.collect::<Vec<_>>().join("\n"));
    let causes: Vec<_> = deploy.failure.iter().flat_map(|it| &it.causes).map(|it| folded(it, t)).collect();
    parts.extend((!causes.is_empty()).then(|| fenced(&causes.join("\nCaused by: "))));
    parts.push(format!("<{link}>\n"));
    parts.join("\n\n")
}

fn folded(cause: &Cause, t: Lang) -> String {
    let mut lines = vec![format!("{}: {}", cause.class, cause.message).trim_end_matches(": ").to_owned()];
    for run in cause.frames.chunk_by(|a, b| a.is_users == b.is_users) {
        match run {
            [first, _, ..] if !first.is_users => lines.push(format!("... {}", t.framework_frames(run.len()))),
            _ => lines.extend(run.iter().map(|frame| frame.text.clone())),
        }
    }
    lines.join("\n    ")
}

/// SQL quotes names with backticks, so the fence is longer than any run of them in the text.
fn fenced(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_fence() {
        assert_eq!(fenced("no `column`"), "```\nno `column`\n```");
        assert_eq!(fenced("a\n```\nb"), "````\na\n```\nb\n````");
    }
}
