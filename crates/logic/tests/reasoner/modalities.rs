//! The modal rules of STAPLE's section 2.4. The reasoning agent is `ada`.

use crate::ask;

#[track_caller]
fn entails(facts: &str, yes: &[&str], no: &[&str]) {
    for goal in yes {
        assert!(
            ask(facts, goal).ends_with("medium"),
            "{facts} should give {goal}: {}",
            ask(facts, goal)
        );
    }
    for goal in no {
        assert_eq!(ask(facts, goal), "", "{facts} should not give {goal}");
    }
}

#[test]
fn table_2_self_belief_and_introspection() {
    entails(
        "p.",
        &["bel(ada, p)", "bel(self, p)", "bel(ada, bel(ada, p))"],
        &["bel(bo, p)", "always(p)"],
    );
    entails("bel(ada, p).", &["p"], &[]);
    entails(
        "bel(bo, bel(bo, p)).",
        &["bel(bo, p)", "bel(bo, bel(bo, bel(bo, p)))", "~bel(bo, ~p)"],
        &["p", "bel(bo, bel(ada, p))"],
    );
    entails("bel(bo, (p, q)).", &["bel(bo, q)", "bel(bo, (q, p))"], &["bel(bo, (p, r))"]);
    assert_eq!(ask("", "~bel(ada, p)"), "~bel(ada,p) high");
}

#[test]
fn table_2_time() {
    entails(
        "always(always(p)).",
        &["p", "always(p)", "eventually(p)", "always(eventually(p))"],
        &["~p"],
    );
    entails("eventually(eventually(p)).", &["eventually(p)", "~always(~p)"], &["p", "always(p)"]);
    entails("p. q.", &["eventually((p, q))"], &[]);
    entails("eventually(p). eventually(q).", &[], &["eventually((p, q))"]);
    entails("broken. always(~lit) :- broken.", &["~lit", "~eventually(lit)"], &["eventually(lit)"]);
}

#[test]
fn table_3_mutual_belief() {
    let yes = [
        "bel(x, p)",
        "bel(x, bel(y, p))",
        "bel(y, bel(x, bel(y, p)))",
        "mb(y, x, p)",
        "bel(x, mb(x, y, (p, q)))",
    ];
    entails(
        "mb(x, y, p). mb(y, x, q).",
        &yes,
        &["p", "bel(z, p)", "bel(x, bel(z, p))", "mb(x, z, p)"],
    );
    entails("mb(ada, bo, bel(bo, p)).", &["bel(bo, p)"], &["p", "mb(ada, bo, p)"]);
    entails("bel(x, p). bel(y, p). bel(x, bel(y, p)).", &[], &["mb(x, y, p)"]);
}

#[test]
fn a_team_believes_mutually_and_so_does_each_part_of_it() {
    entails(
        "mb([cy, ada, bo], p).",
        &["p", "mb(bo, cy, p)", "mb([ada, bo, cy], p)"],
        &["mb([ada, bo, di], p)"],
    );
    entails(
        "in_team(bo, crew). in_team(cy, crew). mb(crew, p).",
        &["bel(cy, p)", "mb(bo, cy, p)", "mb(crew, p)"],
        &["p"],
    );
    assert_eq!(ask("mb(x, y, p).", "mb(A, B, p)"), "mb(x,y,p) medium; mb(y,x,p) medium");
}

#[test]
fn variables_range_over_believers_and_beliefs() {
    assert_eq!(
        ask("p. bel(bo, p). bel(cy, q).", "bel(Who, p)"),
        "bel(ada,p) medium; bel(bo,p) medium"
    );
    assert_eq!(
        ask("p. bel(bo, ~q). bel(bo, r(1)).", "bel(bo, What)"),
        "bel(bo,~q) medium; bel(bo,r(1)) medium"
    );
}

#[test]
fn table_4_knowing_whether_and_who() {
    entails(
        "~on(red). bel(bo, on(blue)).",
        &["know_if(ada, on(red))", "know_if(bo, ~on(blue))"],
        &["know_if(ada, on(blue))"],
    );
    entails(
        "know_if(bo, p).",
        &["know_if(bo, ~p)"],
        &["bel(bo, p)", "bel(bo, ~p)", "know_if(ada, p)"],
    );
    entails("bel(bo, p) ; bel(bo, ~p).", &["know_if(bo, p)"], &["bel(bo, p)"]);
    entails("bel(bo, (p ; ~p)).", &[], &["know_if(bo, p)"]);
    entails(
        "know_ref(bo, X, actor(X)).",
        &["know_ref(bo, Y, actor(Y))"],
        &["bel(bo, actor(_))", "know_ref(ada, Y, actor(Y))"],
    );
    entails("actor(cy).", &["know_ref(ada, Y, actor(Y))"], &["know_ref(bo, Y, actor(Y))"]);
}

#[test]
fn a_disjunction_is_believed_without_either_side() {
    entails("p ; q.", &["q ; p", "p ; r ; q"], &["p", "q", "p ; r"]);
    entails("p ; q ; r. ~p. ~r.", &["q"], &["p"]);
    entails("bel(bo, (p ; q)). bel(bo, ~p).", &["bel(bo, q)", "bel(bo, (q ; z))"], &["q"]);
    entails("~(p ; q).", &["~p", "~q", "~(p, z)"], &[]);
}
