//! What two agents must have in common in order to read each other's bytes.

use std::sync::Arc;

use consa_logic::{Lexicon, Sym, Term, sym};

use super::key::mix;
use super::library::{Codebook, Library};
use super::word;

impl Library {
    pub(crate) fn codebook(&self) -> &Codebook {
        self.codebook.get_or_init(|| {
            let (terms, rules) = (self.terms(), self.program.terms());
            let mut names = Vec::from_iter(
                terms.iter().chain(&rules).flat_map(Term::subterms).filter_map(Term::name),
            );
            names.sort_unstable();
            let common = [sym!("[|]"), sym!("[]"), sym!(","), sym!("~")].into_iter();
            let common = common.chain(self.roster.names().iter().copied());
            let lexicon = Lexicon::new(
                common.chain(word::ALL.iter().map(|name| Sym::new(name))).chain(names),
            );
            let steps =
                self.nodes.iter().flat_map(|node| node.step.parts()).map(|part| part.number());
            let parts = terms.iter().chain(&rules).map(Term::fingerprint).chain(steps);
            let hash =
                parts.chain(lexicon.names().iter().map(|name| name.fingerprint())).fold(0, mix);
            Codebook { lexicon: Arc::new(lexicon), fingerprint: (hash as u32).to_le_bytes() }
        })
    }

    /// The heads of all that can be done or said, and what each step is about.
    fn terms(&self) -> Vec<Term> {
        let heads =
            self.plans.iter().map(|plan| &plan.head).chain(self.actions.iter().map(|it| &it.head));
        let acts = self.acts.iter().flat_map(|act| [&act.head, &act.means]);
        let effects = self.actions.iter().flat_map(|action| &action.effects);
        let escapes =
            self.plans.iter().flat_map(|it| [&it.achieved, &it.unachievable, &it.irrelevant]);
        let steps = self.nodes.iter().filter_map(|node| node.step.term());
        let escapes = escapes.flatten().map(|goal| &goal.term);
        heads.chain(acts).chain(effects).chain(escapes).chain(steps).cloned().collect()
    }
}
