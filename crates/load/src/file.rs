//! The shape of world, part and config files. docs/worlds.md describes each field.

use serde::Deserialize;

use super::text::{Entries, Text};

/// A world, or a part that worlds use.
#[derive(Deserialize, Default)]
#[serde(rename = "World", default, deny_unknown_fields)]
pub(crate) struct WorldFile {
    pub(crate) format: Option<Text>,
    pub(crate) about: Option<Text>,
    pub(crate) uses: Vec<Text>,
    pub(crate) params: Entries<Text>,
    pub(crate) settings: Entries<Text>,
    pub(crate) frames: Option<Text>,
    pub(crate) domain: Option<Text>,
    pub(crate) rules: Option<Text>,
    pub(crate) believes: Option<Text>,
    pub(crate) changing: Vec<ChangingFile>,
    pub(crate) plans: Vec<PlanFile>,
    pub(crate) acts: Vec<ActFile>,
    pub(crate) phrases: Entries<Text>,
    pub(crate) agents: Vec<AgentFile>,
    pub(crate) teams: Vec<TeamFile>,
    pub(crate) draws: Entries<Text>,
    pub(crate) events: Vec<crate::events::EventFile>,
    pub(crate) measures: Entries<Text>,
    pub(crate) invariants: Entries<Text>,
    pub(crate) may_miss: Option<Text>,
    pub(crate) expect: Vec<Text>,
    pub(crate) cases: Entries<CaseFile>,
}

#[derive(Deserialize)]
#[serde(rename = "Config", deny_unknown_fields)]
pub(crate) struct ConfigFile {
    pub(crate) format: Option<Text>,
    #[serde(default)]
    pub(crate) set: Entries<Text>,
    pub(crate) rules: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename = "Param", deny_unknown_fields)]
pub(crate) struct ParamFile {
    pub(crate) default: Text,
    pub(crate) about: Option<Text>,
    pub(crate) must: Option<Text>,
}

#[derive(Deserialize, Default)]
#[serde(rename = "Case", default, deny_unknown_fields)]
pub(crate) struct CaseFile {
    pub(crate) about: Option<Text>,
    pub(crate) like: Option<Text>,
    pub(crate) set: Entries<Text>,
    pub(crate) events: Vec<crate::events::EventFile>,
    pub(crate) invariants: Entries<Text>,
    pub(crate) may_miss: Option<Text>,
    pub(crate) expect: Vec<Text>,
    pub(crate) seed: Option<Text>,
    pub(crate) seeds: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename = "Changing", deny_unknown_fields)]
pub(crate) struct ChangingFile {
    pub(crate) fact: Text,
    pub(crate) lapses: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename = "Agent", deny_unknown_fields)]
pub(crate) struct AgentFile {
    pub(crate) name: Text,
    pub(crate) count: Option<Text>,
    pub(crate) facts: Option<Text>,
    pub(crate) believes: Option<Text>,
    #[serde(default)]
    pub(crate) intends: Vec<StepFile>,
}

#[derive(Deserialize)]
#[serde(rename = "Team", deny_unknown_fields)]
pub(crate) struct TeamFile {
    pub(crate) name: Text,
    pub(crate) count: Option<Text>,
    pub(crate) members: Vec<Text>,
    pub(crate) intends: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename = "Act", deny_unknown_fields)]
pub(crate) struct ActFile {
    pub(crate) head: Text,
    pub(crate) means: Option<Text>,
    pub(crate) requires: Option<Text>,
    #[serde(default)]
    pub(crate) effects: Vec<Text>,
    #[serde(default)]
    pub(crate) best_effort: bool,
    pub(crate) says: Text,
}

#[derive(Deserialize)]
#[serde(rename = "plan", deny_unknown_fields)]
#[expect(clippy::large_enum_variant, reason = "it lives only while a world loads")]
pub(crate) enum PlanFile {
    Plan {
        head: Text,
        requires: Option<Text>,
        achieved: Option<Text>,
        unachievable: Option<Text>,
        irrelevant: Option<Text>,
        #[serde(default)]
        effects: Vec<Text>,
        utility: Option<Text>,
        body: StepFile,
    },
    Team {
        head: Text,
        requires: Option<Text>,
        achieved: Option<Text>,
        unachievable: Option<Text>,
        irrelevant: Option<Text>,
        #[serde(default)]
        effects: Vec<Text>,
        willing: Option<Text>,
        cue: Option<Text>,
        observed: Option<Text>,
        rejoin: Option<Text>,
        policy: Option<Text>,
        #[serde(default)]
        stakes: StakesFile,
        overdue: Option<Text>,
        quorum: Option<Text>,
        #[serde(default)]
        basic: bool,
        body: StepFile,
    },
}

#[derive(Deserialize, Default)]
#[serde(rename = "Stakes", default, deny_unknown_fields)]
pub(crate) struct StakesFile {
    pub(crate) unknown: Option<Text>,
    pub(crate) miscoordination: Option<Text>,
    pub(crate) message: Option<Text>,
    pub(crate) certainty: Option<Text>,
    pub(crate) false_alarm: Option<Text>,
    pub(crate) delay: Option<Text>,
    pub(crate) wait: Option<Text>,
    pub(crate) unaware: Option<Text>,
    pub(crate) conflict: Option<Text>,
    pub(crate) deadline: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename = "step", deny_unknown_fields)]
#[expect(clippy::large_enum_variant, reason = "it lives only while a world loads")]
pub(crate) enum StepFile {
    Do(Text),
    Achieve(Text),
    Maintain(Text, Box<Self>),
    Finally(Box<Self>, Box<Self>),
    Test(Text),
    Wait(Text),
    If(Text, Box<Self>, #[serde(default)] Option<Box<Self>>),
    Find(Text),
    Whether(Text, Box<Self>, #[serde(default)] Option<Box<Self>>),
    By(Text, Box<Self>),
    Seq(Vec<Self>),
    Choice(Vec<Self>),
    Try(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    AtLeast(Text, Vec<Self>),
    While(Text, Box<Self>),
    ForEach(Text, Box<Self>),
    ForAll(Text, Box<Self>),
    Repeat(Text, Box<Self>),
    Within(Text, Box<Self>),
    Pause(Text),
    Believe(Text),
    Forget(Text),
    Fail(Text),
    Each(Box<Self>),
    Role {
        name: Text,
        holders: Option<Text>,
        least: Option<Text>,
        by: Option<Text>,
        needs: Option<Text>,
        cost: Option<Text>,
        exclusive: Option<bool>,
        #[serde(default)]
        once: bool,
        fulfilled: Option<Text>,
        #[serde(default)]
        after: Vec<Text>,
        #[serde(default)]
        relies_on: Vec<Text>,
        #[serde(default)]
        keep: Vec<Text>,
        overdue: Option<Text>,
        does: Box<Self>,
    },
}

impl PlanFile {
    pub(crate) fn head(&self) -> &Text {
        let (Self::Plan { head, .. } | Self::Team { head, .. }) = self;
        head
    }
}
