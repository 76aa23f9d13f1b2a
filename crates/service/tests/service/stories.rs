//! `captures/stories/` holds what real Flink logged in `stack.sh story`, with fewer frames and less chatter.
//! `captures/cases/` holds small logs in the shapes of bug reports.

use logvane_model::{JobState, MilestoneKind, Outcome, Problem, ProblemFilter, Rescaling, Time, Timeline};

use crate::*;

const VERSIONS: [&str; 2] = ["1.20", "2.3"];
const STORY_JOB: &str = "0123456789abcdef0123456789abcdef";
const CASE_JOB: &str = "a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1";
const NO_WEIGHT: &str = "IllegalStateException: The scale gave no weight";

async fn imported(version: &str, story: &str) -> Setup {
    let (setup, folder) = (Setup::watching(&[]).await, format!("stories/{version}/{story}"));
    for file in
        std::fs::read_dir(format!("{}/tests/service/captures/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    {
        let name = file.unwrap().file_name().into_string().unwrap();
        setup.import_as(name.trim_end_matches(".log"), &[capture(&format!("{folder}/{name}"))]);
    }
    setup
}

async fn told(setup: &Setup, id: &str) -> (Timeline, Vec<Problem>) {
    let filter = ProblemFilter { instance: Some(id.into()), pipeline: None };
    (
        setup.service.timeline(ME, id).await.unwrap(),
        setup.service.problems(ME, filter).await.unwrap().problems,
    )
}

async fn case(name: &str) -> (Setup, Timeline, Vec<Problem>) {
    let setup = Setup::watching(&[]).await;
    setup.import(&[capture(&format!("cases/{name}.log"))]);
    let (timeline, problems) = told(&setup, CASE_JOB).await;
    (setup, timeline, problems)
}

fn milestones(timeline: &Timeline) -> Vec<MilestoneKind> {
    timeline.milestones.iter().rev().map(|milestone| milestone.what.clone()).collect()
}

fn doubled() -> MilestoneKind {
    let chains = ["Source: parcels", "weigh -> depot: Writer"];
    MilestoneKind::Rescaled(chains.map(|chain| Rescaling { chain: chain.into(), from: 1, to: 2 }).into())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_killed_task_manager_is_one_outage_that_blames_no_healthy_task() {
    for version in VERSIONS {
        let (timeline, _) = told(&imported(version, "lost-taskmanager").await, STORY_JOB).await;
        let [card] = &timeline.restarts[..] else { panic!("{version}: {:#?}", timeline.restarts) };
        assert_eq!((card.lost_task_manager.as_deref(), card.subtask), (Some("story-taskmanager-2"), None));
        assert!((20_000..60_000).contains(&card.recovery_ms.unwrap()), "{card:?}");
        assert!(card.tries > 1 && card.tries == timeline.restart_count && card.other_causes.is_empty());
        assert_eq!(card.restored, Some(card.checkpoint.unwrap().id));
        assert_eq!(card.lines_before.last().unwrap().process.as_deref(), Some("taskmanager-2"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failover_is_one_card_between_two_crashes_of_the_same_attempt() {
    for version in VERSIONS {
        let (timeline, problems) = told(&imported(version, "failover").await, STORY_JOB).await;
        let [after, failover, before] = &timeline.restarts[..] else {
            panic!("{version}: {:#?}", timeline.restarts)
        };
        assert!(failover.lost_job_manager && failover.restored.is_some() && failover.recovery_ms.is_some());
        for crash in [before, after] {
            assert!(crash.failure.headline.starts_with(NO_WEIGHT) && crash.recovery_ms.is_some());
            assert_eq!((crash.attempt, crash.followers, crash.tries), (Some(0), 1, 1));
        }
        assert_ne!(before.failure.headline, after.failure.headline, "each card has its own exception");
        let crashes = problems.iter().find(|problem| problem.id == after.problem).unwrap();
        assert_eq!((crashes.count, crashes.failures, timeline.restart_count), (2, 2, 3));
        use MilestoneKind::*;
        assert_eq!(milestones(&timeline), [Submitted, Running, Ended(JobState::Canceled)]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_adaptive_schedulers_rescale_is_no_restart_and_no_end() {
    for version in VERSIONS {
        let (timeline, problems) = told(&imported(version, "adaptive").await, STORY_JOB).await;
        let mut told = milestones(&timeline);
        if let Some(MilestoneKind::Rescaled(chains)) = told.get_mut(2) {
            chains.sort_by_key(|it| it.chain.clone());
        }
        use MilestoneKind::*;
        assert_eq!(told, [Submitted, Running, doubled(), Ended(JobState::Canceled)], "{version}");
        let [crash] = &timeline.restarts[..] else { panic!("{version}: {:#?}", timeline.restarts) };
        assert!(crash.recovery_ms.is_some() && crash.chain.is_some());
        assert_eq!((timeline.restart_count, problems[0].count), (1, 1));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_that_crashes_at_once_on_every_attempt_is_a_failed_deploy() {
    for version in VERSIONS {
        let setup = imported(version, "gives-up").await;
        let (timeline, problems) = told(&setup, STORY_JOB).await;
        assert_eq!((timeline.restart_count, problems.len(), problems[0].count), (2, 1, 3), "{version}");
        assert!(timeline.restarts[0].is_final);
        assert_eq!(timeline.milestones[0].what, MilestoneKind::Ended(JobState::Failed));
        let deploy = setup.service.deploy(ME, STORY_JOB).await.unwrap();
        assert_eq!(deploy.outcome, Outcome::Failed);
        assert!(deploy.failure.unwrap().headline.starts_with(NO_WEIGHT));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stop_a_restore_and_a_rescale_are_told_across_two_deploys() {
    for version in VERSIONS {
        let setup = imported(version, "redeploy").await;
        let ids = setup.instance_ids().await;
        assert_eq!((ids.len(), &*ids[0]), (2, STORY_JOB), "{ids:?}");
        let (first, second) = (told(&setup, &ids[0]).await.0, told(&setup, &ids[1]).await.0);
        use MilestoneKind::*;
        assert_eq!(
            milestones(&first),
            [Submitted, Running, Savepoint { path: None }, Ended(JobState::Finished)]
        );
        let told = milestones(&second);
        let [Submitted, rescaled, Restored { is_savepoint: true, path: Some(_), .. }, Running, Ended(_)] =
            &told[..]
        else {
            panic!("{version}: {told:?}")
        };
        assert_eq!((rescaled, first.restart_count, second.restart_count), (&doubled(), 1, 0));
        let [earlier] = &second.earlier[..] else { panic!("{:?}", second.earlier) };
        assert_eq!(
            (&earlier.instance.id, earlier.restart_count, &earlier.milestones),
            (&ids[0], 1, &first.milestones)
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn checkpoints_that_expire_restart_the_whole_job() {
    let (setup, timeline, problems) = case("checkpoints-expire").await;
    let [card] = &timeline.restarts[..] else { panic!("{:#?}", timeline.restarts) };
    assert!(card.failure.headline.contains("Checkpoint expired before completing"));
    assert_eq!(
        (timeline.restart_count, card.repeats.len(), &card.chain, card.recovery_ms),
        (2, 1, &None, Some(1995))
    );
    let [trouble] = &timeline.checkpoint_troubles[..] else { panic!("{:?}", timeline.checkpoint_troubles) };
    assert_eq!((trouble.count, &*trouble.last.reason), (2, "Checkpoint expired before completing."));
    assert_eq!(setup.service.count(ME, problems[0].lines.clone().unwrap()).await.unwrap().count, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_error_with_no_frames_is_a_problem_and_a_restart() {
    let (setup, timeline, problems) = case("error-with-no-frames").await;
    assert_eq!((timeline.restart_count, problems.len(), problems[0].count), (1, 1, 1));
    assert!(problems[0].failure.headline.starts_with("OutOfMemoryError: Metaspace"));
    assert_eq!(setup.service.count(ME, problems[0].lines.clone().unwrap()).await.unwrap().count, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn tasks_whose_ids_name_no_job_belong_to_the_job_that_restarted_for_them() {
    let (setup, timeline, problems) = case("old-task-ids").await;
    assert_eq!((timeline.restart_count, problems.len(), problems[0].count), (2, 1, 2));
    assert_eq!(timeline.restarts[0].recovery_ms, Some(2000));

    let other_job = capture("cases/old-task-ids.log").replace(CASE_JOB, JOB_B).replace("10:0", "11:0");
    let quiet =
        Vec::from_iter(other_job.lines().take(3).map(|line| format!("{}\n", line.replace("11:0", "10:0"))));
    setup.import(&quiet);
    assert_eq!(told(&setup, JOB_B).await.0.restart_count, 0);
    assert_eq!(told(&setup, CASE_JOB).await.0.restart_count, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_task_managers_log_alone_tells_of_its_failure() {
    let (_, timeline, problems) = case("taskmanager-alone").await;
    assert_eq!((timeline.restarts.len(), problems.len(), problems[0].failures), (1, 1, 1));
}

#[tokio::test(flavor = "multi_thread")]
async fn crashes_stay_in_sight_behind_any_number_of_handled_exceptions() {
    let setup = Setup::watching(&[]).await;
    let crashes =
        (0..3).map(|attempt| crate::problems::fall(attempt * 60, attempt, &crate::problems::trace(1, 40)));
    let handled = (0..51_000).map(|order| {
        let time = Time::from_millis(1_577_930_000_000 + order * 10_000).to_string();
        let trace =
            format!("java.lang.NumberFormatException: {order}\n\tat com.acme.Parse.map(Parse.java:9)");
        task_line(JOB_A, "Sink (1/2)#3", &format!("skipped\n{trace}"))
            .replace("2020-01-02 10:00:00,000", &time[..23])
    });
    setup.import(&Vec::from_iter(crashes.chain(handled)));
    let from_blocks = told(&setup, JOB_A).await;
    let counts = Vec::from_iter(from_blocks.1.iter().map(|problem| (problem.count, problem.failures)));
    assert_eq!((from_blocks.0.restart_count, counts), (3, vec![(3, 3), (51_000, 0)]));

    let rules = logvane_store::DigestRules { quiet: Duration::ZERO, ..Default::default() };
    setup.service.make_digests(rules).await.unwrap();
    let restarted = Setup { service: Service::new(setup.store.clone()), ..setup };
    assert_eq!(told(&restarted, JOB_A).await, from_blocks);
}
