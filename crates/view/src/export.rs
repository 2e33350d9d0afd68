//! A dispute, written for other tools: as Argdown, or in the Argument Interchange Format.

use std::fmt::Write;

use consa_logic::Term;
use consa_mind::Library;
use serde_json::{Value, json};

use crate::log::{Contender, Judged};
use crate::why::{checked_frame, parse_question};
use crate::words::Words;
use crate::{Error, Log};

/// A format for arguments.
#[derive(Clone, Copy)]
pub enum Notation {
    /// <https://argdown.org/syntax/>
    Argdown,
    /// The JSON that AIFdb reads and writes.
    Aif,
}

/// The last dispute up to a frame, or the last in which `term` was argued.
///
/// # Errors
/// If the log has no such frame or dispute, or `term` is no term.
pub fn export(
    log: &Log,
    library: &Library,
    frame: Option<u32>,
    term: Option<&str>,
    notation: Notation,
) -> Result<String, Error> {
    let asked = term.map_or(Ok(Term::Var(0)), parse_question)?;
    let Some((_, judged)) = log.dispute(&asked, checked_frame(log, frame)?) else {
        let over = term.map_or_else(String::new, |term| format!(" over `{term}`"));
        let help = "a dispute is over a report, or the start or end of a team plan. The log has each as a `judged` event";
        return Err(Error::new(
            format_args!("this log has no dispute{over} that came to a verdict"),
            help,
        ));
    };
    let words = Words::new(library);
    Ok(match notation {
        Notation::Argdown => argdown(judged, &words),
        Notation::Aif => format!("{:#}\n", aif(judged, &words)),
    })
}

/// Each distinct claim, the disputed one first.
fn claims(judged: &Judged) -> Vec<&String> {
    let mut all = vec![&judged.claim];
    for Contender { claim, tree, .. } in &judged.arguments {
        for claim in [claim].into_iter().chain(tree.iter().map(|it| &it.1)) {
            all.extend(Some(claim).filter(|it| !all.contains(it)));
        }
    }
    all
}

fn argdown(judged: &Judged, words: &Words<'_>) -> String {
    // Names come from files, and must stay text.
    let escape = |text: &str| {
        let plain = text.replace(char::is_control, " ");
        plain
            .chars()
            .flat_map(|it| [r"\[]<>{}#@*_/~.".contains(it).then_some('\\'), Some(it)])
            .flatten()
            .collect::<String>()
    };
    let claims = claims(judged);
    let statement = |claim: &String| {
        format!("[S{}]", claims.iter().position(|it| *it == claim).unwrap_or_default() + 1)
    };
    let mut out = String::new();
    for claim in &claims {
        let verdict = if judged.upheld { " #upheld" } else { " #rejected" };
        let tag = if **claim == judged.claim { verdict } else { "" };
        let _ = writeln!(
            out,
            "{}: {}{tag}\n",
            statement(claim),
            escape(&words.library.capitalise(words.of(claim)))
        );
    }
    for (place, argument @ Contender { by, claim, strength, status, .. }) in
        judged.arguments.iter().enumerate()
    {
        let about = format!(
            "{} argues that {}, with {strength} strength",
            by.as_deref().unwrap_or("The team"),
            words.of(claim)
        );
        let _ = writeln!(out, "<A{}>: {} #{}", place + 1, escape(&about), escape(status));
        let mut victims =
            Vec::from_iter(judged.defeats().filter(|it| it.0 == place).map(|it| it.1 + 1));
        victims.dedup();
        victims.iter().for_each(|victim| _ = writeln!(out, "  -> <A{victim}>"));
        let grounds = Vec::from_iter(argument.grounds());
        if grounds.is_empty() {
            let _ = writeln!(out, "  +> {}\n", statement(claim));
            continue;
        }
        out.push('\n');
        (1..)
            .zip(&grounds)
            .for_each(|(number, it)| _ = writeln!(out, "({number}) {}", statement(it)));
        let _ = writeln!(out, "----\n({}) {}\n", grounds.len() + 1, statement(claim));
    }
    out
}

/// Claims are information nodes (I), joined through nodes for inference (RA) and for conflict (CA).
fn aif(judged: &Judged, words: &Words<'_>) -> Value {
    let claims = claims(judged);
    let mut schemes = Vec::<(&str, Vec<&String>, &String)>::new();
    for Contender { claim, tree, .. } in &judged.arguments {
        let below = |from: usize, depth| {
            tree[from..]
                .iter()
                .take_while(move |it| it.0 >= depth)
                .filter(move |it| it.0 == depth)
                .map(|it| &it.1)
        };
        schemes.push(("RA", below(0, 0).filter(|it| *it != claim).collect(), claim));
        schemes.extend(
            (1..)
                .zip(tree)
                .map(|(next, it)| ("RA", below(next, it.0.saturating_add(1)).collect(), &it.1)),
        );
    }
    schemes.extend(
        judged.defeats().map(|(from, _, at)| ("CA", vec![&judged.arguments[*from].claim], at)),
    );
    let id = |claim: &String| claims.iter().position(|it| *it == claim).unwrap_or_default() + 1;
    let node = |id: usize, kind: &str, text: String| json!({"nodeID": id.to_string(), "text": text, "type": kind});
    let mut nodes = Vec::from_iter(
        claims.iter().map(|it| node(id(it), "I", words.library.capitalise(words.of(it)))),
    );
    let mut edges = Vec::new();
    for (place, scheme @ (kind, from, to)) in schemes.iter().enumerate() {
        if !from.is_empty() && !schemes[..place].contains(scheme) {
            let (own, text) = (
                nodes.len() + 1,
                if *kind == "RA" { "Default Inference" } else { "Default Conflict" },
            );
            nodes.push(node(own, kind, text.to_owned()));
            edges.extend(from.iter().map(|it| (id(it), own)).chain([(own, id(to))]));
        }
    }
    let edge = |(id, (from, to)): (usize, (usize, usize))| json!({"edgeID": id.to_string(), "fromID": from.to_string(), "toID": to.to_string()});
    json!({"nodes": nodes, "edges": Vec::from_iter((1..).zip(edges).map(edge)), "locutions": []})
}
