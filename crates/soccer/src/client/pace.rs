//! When a player acts, and when it gives the server up.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::coach;
use super::footballer::{Footballer, Page};
use super::link::{Arrival, Link};
use super::trouble::Trouble;
use crate::protocol::{Report, Request, Whistle};

/// In real time, how long a player waits after a step begins: for a sight that is due, or else for speech.
const FOR_SIGHT: Duration = Duration::from_millis(35);
const FOR_SPEECH: Duration = Duration::from_millis(10);
/// A server that is silent for this many of these has gone. In synch mode it may wait a second for another player.
const LULL: Duration = Duration::from_millis(250);
const LULLS: u32 = 20;
/// A server whose first so many reports hold no step that can be read speaks another version.
const PREAMBLE: u32 = 200;

/// Plays until the match is over, or the player `is_recalled`.
pub(super) fn play(
    (player, link): (&mut Footballer, &Link),
    is_recalled: &AtomicBool,
    mut hand_in: impl FnMut(Page),
) -> Result<(), Trouble> {
    player.heed(Whistle::Mode(link.mode));
    let (mut lulls, mut preamble) = (0, Some(0));
    while !is_recalled.load(Ordering::Relaxed) {
        let is_synched = player.rules.is_some_and(|rules| rules.is_synched);
        let is_hurried = player.is_due && !is_synched;
        let patience = match is_hurried {
            true if player.expects_sight() => FOR_SIGHT,
            true => FOR_SPEECH,
            false => LULL,
        };
        let acts = match link.receive(patience)? {
            Arrival::Report(Report::Rules(rules)) if rules.say_size < 10 => {
                return Err(Trouble::ShortSpeech(rules.say_size));
            }
            Arrival::Report(report) => {
                let acts = match report {
                    Report::Think => true,
                    Report::See(..) => is_hurried,
                    _ => false,
                };
                preamble =
                    preamble.filter(|_| !matches!(report, Report::Body(..))).map(|it| it + 1);
                lulls = 0;
                if let (Report::Body(0, _), Some(port)) =
                    (&report, player.rules.and_then(|it| it.coach_port))
                    && let Some(shirts) = player.take_picks()
                {
                    coach::pick(
                        SocketAddr::new(link.server.ip(), port),
                        &link.team,
                        &shirts,
                        &player.types,
                    );
                }
                player.take(report);
                acts
            }
            Arrival::Nothing if is_hurried => true,
            Arrival::Nothing if lulls < LULLS && !player.is_over => {
                lulls += 1;
                false
            }
            Arrival::Nothing | Arrival::Closed if player.is_over => true,
            Arrival::Nothing | Arrival::Closed => {
                return Err(Trouble::Gone(player.time));
            }
        };
        if preamble > Some(PREAMBLE) {
            return Err(Trouble::OtherVersion(link.server));
        }
        if acts {
            let (reply, page) = player.act()?;
            link.send(&Request::Reply(reply));
            page.into_iter().for_each(&mut hand_in);
            if player.is_over {
                break;
            }
        }
    }
    Ok(())
}
