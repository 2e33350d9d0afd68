//! Generated problems of shared resources, against a central scheduler that tries every order.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::conflicts::crew;
use crate::scene::Run;

/// The resources that it takes, one by one in this order, and how long it then needs them all.
struct Job(Vec<usize>, u32);

/// Two to six jobs, each needing one to three of two to six resources for 10 to 60 frames.
fn problem(seed: u64) -> Vec<Job> {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let (agents, mut resources) =
        (rng.random_range(2..=6), Vec::from_iter(0..rng.random_range(2..=6)));
    let job = |_| {
        resources.shuffle(rng);
        Job(
            resources.iter().copied().take(rng.random_range(1..=3)).collect(),
            rng.random_range(10..=60),
        )
    };
    (0..agents).map(job).collect()
}

/// It is charged only one frame to take all that a job needs and one to give it back, and nothing for talk.
fn optimum(jobs: &[Job]) -> u32 {
    let finish = |order: Vec<&Job>| {
        let mut free_at = [0; 6];
        for Job(needs, frames) in order {
            let end = needs.iter().map(|&it| free_at[it]).max().unwrap() + frames + 2;
            needs.iter().for_each(|&it| free_at[it] = end);
        }
        free_at.into_iter().max().unwrap()
    };
    jobs.iter().permutations(jobs.len()).map(finish).min().unwrap()
}

fn run(jobs: &[Job], seed: u64, settings: &str) -> Run {
    let role = |Job(needs, frames): &Job| {
        format!(
            r#"does: Seq([ForEach("member(R, {0})", Achieve("has(Me, R)")), Do("use({0}, {frames})"), ForEach("member(R, {0})", Do("release(R)"))])"#,
            format!("[{}]", needs.iter().map(|it| format!("tool{it}")).join(", "))
        )
    };
    let fields = format!(
        r#"domain: Tabletop(state: "{}", senses: [(fact: "free(_)"), (fact: "has(_, _)")], actions: [
            (head: "claim(R)", requires: "free(R)", effects: ["~free(R)", "has(Me, R)"]),
            (head: "release(R)", requires: "has(Me, R)", effects: ["free(R)", "~has(Me, R)"]),
            (head: "use(Needs, Frames)", requires: "forall(member(R, Needs), has(Me, R))", takes: "Frames"),
        ]), expect: ["achieved(job)", "measure(repairs, 0)"]"#,
        (0..6).map(|it| format!("free(tool{it}).")).join(" ")
    );
    crew(&jobs.iter().map(role).collect_vec(), &fields).set(settings).seed(seed).run()
}

/// The mean, over problems, of the time from the first action to the last job's end, over the optimum.
fn mean_ratio(settings: &str) -> f64 {
    let count = std::env::var("CONSA_PROBLEMS").map_or(100, |it| it.parse().unwrap());
    let ratio = |seed| {
        let (jobs, run) = (problem(seed), run(&problem(seed), seed, settings));
        assert_eq!(run.flaw(), None, "seed {seed}\n{}", run.transcript);
        let frame = |it: &serde_json::Value| it["frame"].as_f64().unwrap();
        let uses = run
            .of_kind("acted")
            .filter(|it| it["action"].as_str().unwrap().starts_with("use"))
            .collect_vec();
        assert_eq!(uses.len(), jobs.len());
        (frame(uses[uses.len() - 1]) + 2.0 - frame(run.of_kind("started").next().unwrap()))
            / f64::from(optimum(&jobs))
    };
    let ratios = (0..count).map(ratio).collect_vec();
    let mean = ratios.iter().sum::<f64>() / count as f64;
    println!(
        "{settings}: {mean:.3} on average, and at worst {:.2}",
        ratios.into_iter().fold(0.0, f64::max)
    );
    mean
}

#[test]
fn every_job_is_done_in_little_more_than_the_least_time() {
    let mean = mean_ratio("");
    assert!((1.0..1.3).contains(&mean) && mean < mean_ratio("argument.policy=never"), "{mean}");
}

#[test]
fn every_job_is_done_over_a_bad_radio() {
    assert!(mean_ratio("radio.loss=0.2") < 1.6);
}
