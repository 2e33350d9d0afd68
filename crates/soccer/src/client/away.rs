//! A match on a real server: sending the players out, and gathering what they tell frame by frame.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use consa_engine::Episode;
use consa_logic::Frame;
use consa_mind::AgentId;

use super::entry::Lineup;
use super::footballer::{Footballer, Page};
use super::link::Link;
use super::minutes::{Minutes, Outcome};
use super::pace::play;
use super::trouble::Trouble;

/// A team that is out on a server. To drop it is to call its players in.
pub struct Away {
    /// The shirt that a lone player was given, from 1, if that is not the one that it came for.
    pub other_shirt: Option<usize>,
    minutes: Minutes,
    threads: Vec<JoinHandle<()>>,
    is_recalled: Arc<AtomicBool>,
    /// A player's last word is that it has finished, or why it could not.
    post: Receiver<(AgentId, Result<Option<Page>, Trouble>)>,
    /// The last frame of each who still plays.
    latest: BTreeMap<AgentId, Frame>,
    pages: BTreeMap<Frame, Vec<(AgentId, Page)>>,
    trouble: Option<Trouble>,
}

impl Away {
    /// Sends the players out, one by one. If it `explains`, they give their reasons for a log.
    ///
    /// # Errors
    /// If the server does not take them.
    pub fn join(lineup: Lineup, server: SocketAddr, explains: bool) -> Result<Self, Trouble> {
        let Lineup { setup, fixture, team, name, shirts } = lineup;
        let ((letterbox, post), minutes) = (channel(), Minutes::new(name.clone(), team));
        let (other_shirt, threads, is_recalled, latest, pages, trouble) = Default::default();
        let mut away =
            Self { other_shirt, minutes, threads, is_recalled, post, latest, pages, trouble };
        for shirt in shirts.clone() {
            let is_goalie = fixture.pitch.players[team.players().start + shirt].is_goalie;
            let link = Link::join(server, &name, shirt, is_goalie)?;
            let (world, sides) = ((setup.clone(), fixture.clone()), (team, link.side));
            let mut player = Footballer::new(world, sides, (link.shirt, is_goalie), explains)
                .filter(|_| link.shirt == shirt || shirts.len() == 1)
                .ok_or_else(|| Trouble::NoRoomForPlayer(server, name.clone(), shirt + 1))?;
            away.other_shirt = (link.shirt != shirt).then_some(link.shirt + 1);
            away.minutes.side = link.side;
            away.latest.insert(player.id, Frame(0));
            let (id, letterbox, is_recalled) =
                (player.id, letterbox.clone(), away.is_recalled.clone());
            away.threads.push(std::thread::Builder::new().spawn(move || {
                let hand_in = |page| drop(letterbox.send((id, Ok(Some(page)))));
                let end = play((&mut player, &link), &is_recalled, hand_in);
                drop(letterbox.send((id, end.map(|()| None))));
            })?);
        }
        Ok(away)
    }

    /// Has the episode record the next frame, and says so, if all the players are through it within a moment.
    ///
    /// # Errors
    /// What has ended the match early, once all that came before is on record.
    pub fn record(&mut self, episode: &mut Episode) -> Result<bool, Trouble> {
        loop {
            // A player hands in a second page of its last frame if the match ends while the clock stands.
            let is_whole = |frame: &Frame| self.latest.values().all(|latest| latest > frame);
            if let Some(next) = self.pages.first_entry().filter(|it| is_whole(it.key())) {
                let (now, mut pages) = next.remove_entry();
                pages.sort_by_key(|page| page.0);
                let is_over =
                    self.latest.is_empty() && self.pages.is_empty() && self.trouble.is_none();
                self.minutes.outcome.cycles = now.0 - 1;
                episode.witness(now, |world| {
                    self.minutes.write(world, pages);
                    is_over
                });
                return Ok(true);
            } else if self.latest.is_empty() {
                return Err(self
                    .trouble
                    .take()
                    .unwrap_or(Trouble::Gone(self.minutes.outcome.cycles)));
            }
            match self.post.recv_timeout(Duration::from_millis(200)) {
                Ok((player, Ok(Some(page)))) => {
                    self.latest.insert(player, page.0);
                    self.pages.entry(page.0).or_default().push((player, page));
                }
                Ok((player, end)) => {
                    self.latest.remove(&player);
                    self.trouble = self.trouble.take().or(end.err());
                    self.is_recalled.fetch_or(self.trouble.is_some(), Ordering::Relaxed);
                }
                Err(_) if self.threads.iter().all(JoinHandle::is_finished) => self.latest.clear(),
                Err(_) => return Ok(false),
            }
        }
    }

    /// How the match has gone, as far as it is on record.
    pub fn outcome(&self) -> &Outcome {
        &self.minutes.outcome
    }
}

impl Drop for Away {
    fn drop(&mut self) {
        self.is_recalled.store(true, Ordering::Relaxed);
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
