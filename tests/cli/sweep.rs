//! `consa sweep` and `consa merge`.

use std::process::{Command, Stdio};

use approx::assert_abs_diff_eq;

use crate::{Folder, words};

const GRID: &str =
    "sweep escort --vary teamwork.policy=silent,watchful --vary message_cost=0:0.2:0.1";

/// A folder with a finished sweep of 30 runs in `whole`.
fn swept() -> Folder {
    let folder = Folder::new();
    folder.ok(&words(&format!("{GRID} --seeds 5 --out whole")));
    folder
}

fn results(folder: &Folder, dir: &str) -> [String; 3] {
    ["runs.csv", "summary.csv", "report.html"].map(|name| folder.read(&format!("{dir}/{name}")))
}

#[test]
fn rows_interleave_the_replicates_and_each_can_be_repeated_by_run() {
    let folder = swept();
    let text = folder.read("whole/runs.csv");
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(
        rows[0][..7],
        ["run", "seed", "status", "teamwork.policy", "message_cost", "reward", "messages"]
    );
    assert_eq!(
        (rows.len(), &rows[6][..5], &rows[7][..5]),
        (31, &["6", "1", "ok", "watchful", "0.2"][..], &["7", "2", "ok", "silent", "0"][..])
    );
    let row = &rows[23];
    let again = folder.json(&words(&format!(
        "run escort --seed {} --set teamwork.policy={} --set message_cost={}",
        row[1], row[3], row[4]
    )));
    assert_eq!(again["measures"]["reward"].as_f64(), row[5].parse().ok());

    let rewards: Vec<f64> =
        rows[1..].iter().skip(4).step_by(6).map(|row| row[5].parse().unwrap()).collect();
    let mean = rewards.iter().sum::<f64>() / 5.0;
    let reach = 2.776_445
        * (rewards.iter().map(|reward| (reward - mean) * (reward - mean)).sum::<f64>() / 20.0)
            .sqrt();
    let summary = folder.read("whole/summary.csv");
    let figures = summary
        .lines()
        .find_map(|line| line.strip_prefix("watchful,0.1,reward,"))
        .unwrap()
        .split(',');
    let figures: Vec<f64> = figures.map(|cell| cell.parse().unwrap()).collect();
    assert_abs_diff_eq!(
        figures[..],
        [5.0, mean, mean - reach, mean + reach, 0.0][..],
        epsilon = 1e-6
    );
}

#[test]
fn runs_that_all_agree_give_an_interval_only_to_a_rate_and_one_run_gives_none() {
    let world =
        r#"World(format: 1, params: { "n": 1 }, measures: { "won": "1", "size": "param(n)" })"#;
    let folder = Folder::new().with("w.ron", world);
    folder.ok(&words("sweep w.ron --vary n=1,7 --seeds 1 --out one"));
    assert!(folder.read("one/summary.csv").contains("\n1,won,1,1,,,0\n1,size,1,1,,,0\n"));
    assert!(!folder.read("one/report.html").contains("<small>("));

    folder.ok(&words("sweep w.ron --vary n=1,7 --seeds 20 --out d"));
    let [_, summary, report] = results(&folder, "d");
    let ends = summary.lines().find_map(|line| line.strip_prefix("1,won,20,1,")).unwrap();
    let low: f64 = ends.strip_suffix(",1,0").unwrap().parse().unwrap();
    assert_abs_diff_eq!(low.powi(20), 0.025, epsilon = 1e-9);
    // Its other point shows that `size` is no rate.
    assert!(summary.contains("\n1,size,20,1,,,0\n") && summary.contains("\n7,size,20,7,,,0\n"));
    assert!(report.contains(
        "<td>7</td><td>1.000 <small>(0.832 to 1.000)</small></td><td><mark>7</mark></td></tr>"
    ));
    let (won, size) = report.split_once("<h2>size").unwrap();
    assert!(won.contains("<polygon") && !size.contains("<polygon"));
}

#[test]
fn a_file_cut_off_anywhere_or_resaved_resumes_to_the_same_results() {
    let folder = swept();
    let (whole, manifest) = (results(&folder, "whole"), folder.read("whole/manifest.json"));
    let runs = &whole[0];
    let reversed: String = runs
        .lines()
        .take(1)
        .chain(runs.lines().rev().take(20))
        .map(|line| format!("{line}\r\n"))
        .collect();
    let cuts = [0, 7, runs.find('\n').unwrap(), 400, 401, runs.len() - 1]
        .map(|length| runs[..length].to_owned());
    for (place, start) in cuts.into_iter().chain([format!("\u{feff}{reversed}")]).enumerate() {
        let resumed = Folder::new().with("d/manifest.json", &manifest).with("d/runs.csv", start);
        assert_eq!(
            resumed
                .consa(&words(&format!("{GRID} --seeds 5 --out d --threads {}", 1 + place % 3)))
                .status,
            0
        );
        assert_eq!(results(&resumed, "d"), whole, "{place}");
    }
}

#[test]
fn a_sweep_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    let (folder, command) = (Folder::new(), format!("{GRID} --seeds 150 --out"));
    folder.ok(&words(&format!("{command} whole")));
    for size in [1, 5_000, 20_000] {
        let mut sweep = Command::new(env!("CARGO_BIN_EXE_consa"));
        let mut sweep = sweep
            .args(words(&command))
            .arg("d")
            .current_dir(folder.0.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let written = || folder.0.path().join("d/runs.csv").metadata().map_or(0, |file| file.len());
        while written() < size && sweep.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        sweep.kill().and_then(|()| sweep.wait()).unwrap();
    }
    folder.consa(&words(&format!("{command} d")));
    assert_eq!(results(&folder, "d"), results(&folder, "whole"));
}

#[test]
fn shards_merge_to_the_same_results_and_gaps_and_duplicates_are_found() {
    let folder = swept();
    let shard =
        |index: u32| folder.ok(&words(&format!("{GRID} --seeds 5 --out d --shard {index}/4")));
    assert!(shard(1).contains("8 runs") && shard(3).contains("7 runs"));
    let name = std::fs::read_dir(folder.0.path().join("d/shards"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .min();
    let name = name.unwrap().into_string().unwrap();
    let (first, copy) =
        (folder.read(&format!("d/shards/{name}")), format!("d/shards/copy of {name}"));
    let early = folder.consa(&["merge", "d"]);
    assert!(
        early.status == 1 && early.stderr.contains("15 runs missing: 2, 4, 6 to 7"),
        "{}",
        early.stderr
    );
    assert!(folder.read("d/report.html").contains("15 runs are missing"));
    assert!(shard(2).contains("8 runs") && shard(4).contains("7 runs"));

    let folder = folder.with(&copy, first.replace("1,1,ok,silent,0,", "1,1,ok,silent,0,9"));
    let clash = folder.consa(&["merge", "d"]);
    assert!(
        clash.status == 2 && clash.stderr.contains("run 1 has duplicate rows that differ"),
        "{}",
        clash.stderr
    );
    let folder = folder.with(&copy, first);
    assert_eq!(folder.consa(&["merge", "d"]).stderr, "warning: dropped 8 duplicate rows\n");
    assert_eq!(results(&folder, "d"), results(&folder, "whole"));
}

#[test]
fn more_seeds_extend_a_sweep_and_any_other_difference_is_named() {
    let folder = swept();
    folder.ok(&words(&format!("{GRID} --seeds 2 --out d")));
    assert_eq!(
        folder.consa(&words(&format!("{GRID} --seeds 5 --out d"))).stderr,
        "12 runs of 30 had been done already.\n"
    );
    assert_eq!(results(&folder, "d"), results(&folder, "whole"));

    let edited = include_str!("../../worlds/escort.ron").replace("wait: 2", "wait: 4");
    let old = folder.read("d/manifest.json").replace(env!("CARGO_PKG_VERSION"), "0.0.1");
    let folder = folder
        .with("escort.ron", edited)
        .with("old/manifest.json", old)
        .with("mine/runs.csv", "precious");
    for (command, difference) in [
        (format!("{GRID} --seeds 4 --out d"), "`--seeds` is 5 there, and 4 here"),
        (format!("{GRID} --seeds 5 --out d --set radar=3"), "`radar` is 0 there, and 3 here"),
        (
            format!("{} --seeds 5 --out d", GRID.replace("escort", "escort.ron")),
            "the hash of the world's files",
        ),
        (format!("{GRID} --seeds 5 --out old"), "the version of consa is 0.0.1 there"),
        (format!("{GRID} --seeds 5 --out mine"), "has a runs.csv, but no manifest.json"),
        ("sweep lights --seeds 5 --out d".to_owned(), "the world is escort there, and lights here"),
    ] {
        let refusal = folder.consa(&words(&command));
        assert!(refusal.status == 2 && refusal.stderr.contains(difference), "{}", refusal.stderr);
    }
    assert_eq!(
        (results(&folder, "d"), folder.read("mine/runs.csv")),
        (results(&folder, "whole"), "precious".to_owned())
    );
}

#[test]
fn a_failed_run_is_a_row_and_users_text_stays_text() {
    let world = r#"World(format: 1, about: "<script>x</script>", params: { "n": 1, "seed": a }, measures: { "=<img>": "6 / param(n)" })"#;
    let folder = Folder::new().with("w.ron", world);
    let output = folder.consa(&[
        "sweep",
        "w.ron",
        "--vary",
        "n=-2,0",
        "--vary",
        "seed='<b>',-a",
        "--seeds",
        "1",
        "--out",
        "d",
    ]);
    assert!(output.status == 1 && output.stderr.contains("2 runs failed"), "{}", output.stderr);
    let runs = folder.read("d/runs.csv");
    assert!(
        runs.starts_with("run,seed,status,n,varied:seed,'=<img>,")
            && runs.contains("\n2,1,ok,-2,'-a,-3,"),
        "{runs}"
    );
    assert!(
        runs.lines().last().unwrap().contains("failed,0,'-a,,")
            && runs.contains("division by zero"),
        "{runs}"
    );
    assert!(
        ["<script", "<img", "<b>"].iter().all(|tag| !folder.read("d/report.html").contains(tag))
    );
}

/// Runs a command under one of `ulimit`'s limits.
#[cfg(unix)]
fn limited(folder: &Folder, limit: &str, command: &str) -> std::process::Output {
    let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {command}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_consa")]).current_dir(folder.0.path());
    shell.output().unwrap()
}

#[cfg(unix)]
#[test]
fn more_shards_merge_than_files_may_be_open() {
    let mut folder = swept();
    folder.ok(&words(&format!("{GRID} --seeds 5 --out d --shard 1/30")));
    let first = std::fs::read_dir(folder.0.path().join("d/shards")).unwrap().next().unwrap();
    let first = first.unwrap();
    std::fs::remove_file(first.path()).unwrap();
    let runs = folder.read("whole/runs.csv");
    let (header, rows) = runs.split_once('\n').unwrap();
    for (place, row) in rows.lines().enumerate() {
        let name = format!("d/shards/{place}{}", first.file_name().display());
        folder = folder.with(&name, format!("{header}\n{row}\n"));
    }
    let output = limited(&folder, "-n 16", "merge d");
    assert!(output.status.success(), "{output:?}");
    assert_eq!(results(&folder, "d"), results(&folder, "whole"));
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_a_clear_error_and_keeps_the_finished_rows() {
    let folder = swept();
    let output = limited(&folder, "-f 4", &format!("{GRID} --seeds 50 --out d"));
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("the disk is full"),
        "{output:?}"
    );
    let kept = folder.read("d/runs.csv");
    assert!(kept.starts_with(&folder.read("whole/runs.csv")) && kept.ends_with(",\n"));
}

#[test]
fn mistakes_are_refused_before_anything_is_written() {
    let folder = Folder::new();
    for flags in [
        "--vary radr=1,2",
        "--vary radar=1:9:1",
        "--vary radar=1 --vary radar=2",
        "--vary radar=1,2 --set radar=3",
        "--shard 0/2",
        "--shard 3/2",
        "--seeds 0",
        "--vary message_cost=0:1e9:1e-9",
    ] {
        assert_eq!(
            folder.consa(&words(&format!("sweep escort --out d {flags}"))).status,
            2,
            "{flags}"
        );
    }
    assert_eq!(folder.consa(&["merge", "d"]).status, 2);
    assert!(!folder.0.path().join("d").exists());
}

#[test]
fn a_shard_of_another_sweep_is_not_merged_in() {
    let folder = Folder::new();
    folder.ok(&words(&format!("{GRID} --out d --shard 1/2")));
    folder.ok(&words(&format!("{GRID} --out other --shard 2/2 --set radar=8")));
    let shard =
        std::fs::read_dir(folder.0.path().join("other/shards")).unwrap().next().unwrap().unwrap();
    std::fs::rename(shard.path(), folder.0.path().join("d/shards").join(shard.file_name()))
        .unwrap();
    let refusal = folder.consa(&["merge", "d"]);
    assert!(
        refusal.status == 2 && refusal.stderr.contains("is a shard of another sweep"),
        "{}",
        refusal.stderr
    );
}

#[test]
fn an_edited_file_is_taken_as_it_was_meant_or_refused_with_the_cause() {
    let folder = swept();
    let (runs, manifest) = (folder.read("whole/runs.csv"), folder.read("whole/manifest.json"));
    for (text, status, cause) in [
        (runs.trim_end().replace("silent,0.1,", "SILENT,0.10,"), 0, ""),
        (runs.replacen(",\n2,", ",\"my note\n2,", 1), 2, "line 2 of"),
        (runs.replacen("silent,0.1,", "silent,0.7,", 1), 2, "line 3 of"),
        (runs.replacen(",0,\n", ",NaN,\n", 1), 2, "line 2 of"),
        (runs.replace(',', ";"), 2, "does not have this sweep's columns"),
        (runs.replacen(",0,\n", ",1,\n", 1), 1, "1 run breached an invariant"),
    ] {
        let edited = Folder::new().with("d/manifest.json", &manifest).with("d/runs.csv", &text);
        let output = edited.consa(&["merge", "d"]);
        assert!(
            output.status == status && output.stderr.contains(cause),
            "{cause}: {}",
            output.stderr
        );
        assert_eq!(edited.read("d/runs.csv"), text);
    }
}

#[test]
fn a_baseline_gives_each_points_change_seed_by_seed_and_may_be_chosen_afterwards() {
    let folder = swept();
    let before = folder.read("whole/runs.csv");
    folder.ok(&words("merge whole --baseline teamwork.policy=silent"));
    assert_eq!(folder.consa(&words(&format!("{GRID} --seeds 5 --out whole"))).status, 0);
    let cells = |text: &str| {
        Vec::from_iter(text.lines().map(|it| Vec::from_iter(it.split(',').map(String::from))))
    };
    let (runs, summary) = (cells(&before), cells(&folder.read("whole/summary.csv")));
    assert_eq!(summary[0][8..], ["pairs", "change", "change_low", "change_high"]);
    let rewards = |policy: &'static str| {
        runs.iter()
            .filter(move |row| row[3..5] == [policy, "0.1"])
            .map(|row| row[5].parse::<f64>().unwrap())
    };
    let changes =
        Vec::from_iter(rewards("watchful").zip(rewards("silent")).map(|(new, old)| new - old));
    let mean = changes.iter().sum::<f64>() / 5.0;
    let error = (changes.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / 4.0 / 5.0).sqrt();
    let row = |policy| summary.iter().find(|row| row[..3] == [policy, "0.1", "reward"]).unwrap();
    let found = Vec::from_iter(row("watchful")[8..].iter().map(|it| it.parse::<f64>().unwrap()));
    assert_abs_diff_eq!(
        found[..],
        [5.0, mean, mean - 2.7764 * error, mean + 2.7764 * error][..],
        epsilon = 1e-4
    );
    assert_eq!(row("silent")[8..], ["0", "", "", ""]);
    assert!(folder.read("whole/report.html").contains("Changes from teamwork.policy=silent"));
    assert_eq!(folder.consa(&words("merge whole --baseline teamwork.policy=always")).status, 2);
}

#[test]
fn the_front_holds_the_points_that_none_beats_and_each_has_a_config() {
    let folder = Folder::new();
    let grid =
        "--vary teamwork.policy=silent,always,watchful --set observability=0.8 --set radar=2";
    folder.ok(&words(&format!("sweep escort {grid} --seeds 200 --maximize reward --out f")));
    // To speak always takes more messages than to watch, and earns less.
    let front = folder.read("f/front.csv");
    assert_eq!(
        Vec::from_iter(front.lines().map(|it| it.split(',').next().unwrap())),
        ["teamwork.policy", "silent", "watchful"]
    );
    let config = format!("f/{}", front.trim_end().rsplit(',').next().unwrap());
    let digest =
        |flags: &str| folder.json(&words(&format!("run escort {flags}")))["digest"].clone();
    assert_eq!(digest(&format!("--config {config}")), digest("--set teamwork.policy=watchful"));
    folder.ok(&words("merge f --minimize reward"));
    assert!(!folder.0.path().join(config).exists());
}

#[test]
fn a_sweep_goes_through_cases_unless_the_world_has_a_parameter_of_that_name() {
    let own = r#"World(format: 1, params: { "case": 1 }, measures: { "it": "param(case)" })"#;
    let folder = Folder::new().with("own.ron", own);
    folder.ok(&words("sweep enemy-position --vary case=none,further --seeds 1 --out c"));
    let runs = folder.read("c/runs.csv");
    assert!(runs.contains("ok,none,1800,") && runs.contains("ok,further,3000,"), "{runs}");
    let wrong = folder.consa(&words("sweep enemy-position --vary case=furhter --out d"));
    assert!(wrong.status == 2 && wrong.stderr.contains("did you mean `further`?"));
    folder.ok(&words("sweep own.ron --vary case=4,5 --seeds 1 --out o"));
    assert!(folder.read("o/runs.csv").contains("ok,5,5,"));
}

#[test]
fn a_report_has_every_line_and_measure_marks_the_best_and_tells_long_names_apart() {
    let folder = Folder::new().with(
        "w.ron",
        r#"World(format: 1, params: { "x": 0, "y": 0, "style": a_rather_long_name_one }, agents: [(name: "a")],
            measures: { "error": "abs(param(x) - 3) + abs(param(y) - 4)", "seven": "7" }, invariants: { "never": "false" })"#,
    );
    let styles = "style=a_rather_long_name_one,a_rather_long_name_two";
    folder.consa(&words(
        "sweep w.ron --vary x=0:11:1 --vary y=0:10:1 --seeds 1 --minimize error --out d",
    ));
    let page = folder.read("d/report.html");
    let lines = page.matches("stroke-width=\"2\" points").count();
    assert!(lines >= 11, "{lines}");
    assert!(page.contains("Lowest: 0 at x = 3, y = 4, which is best"));
    assert_eq!((page.matches("<mark>0</mark>").count(), page.matches(" r=\"9\"").count()), (1, 1));
    assert!(
        page.contains("<th>seven</th><td>7</td>") && page.contains("<th>violations</th><td>1</td>")
    );
    assert!(page.contains("Invariants were violated"));
    folder.consa(&words(&format!("sweep w.ron --vary {styles} --seeds 1 --out e")));
    let page = folder.read("e/report.html");
    assert!(
        ["#1 one", "#2 two", "#2 is a_rather_long_name_two"].iter().all(|it| page.contains(it))
    );
}
