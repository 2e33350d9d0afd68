//! The actions that plans can call, and which of them has the body in a cycle.

use consa_logic::{Sym, Term, term};
use smallvec::SmallVec;

use super::crowd::known;
use super::model::Model;
use super::running::Effort;
use crate::geometry::{GOAL, Point, point};
use crate::server::{Command, Orders, View};

/// Each action's head. The first ten are the server's commands, as they are.
pub(crate) const ACTIONS: [&str; 27] = [
    "dash(Power, Direction)",
    "dash(Power)",
    "turn(Moment)",
    "kick(Power, Direction)",
    "catch(Direction)",
    "tackle(Direction)",
    "move(X, Y)",
    "turn_neck(Moment)",
    "change_view(Width)",
    "none",
    "shoot",
    "pass(Mate)",
    "pass_to(X, Y)",
    "dribble(Direction)",
    "clear",
    "intercept",
    "chase_ball",
    "find_ball",
    "run_to(X, Y)",
    "run_ahead(Metres)",
    "mark(Rank)",
    "block(Metres)",
    "support(X, Y)",
    "make_room(Mate, Metres)",
    "keep_goal",
    "watch_ball",
    "take_post(X, Y, PullX, PullY)",
];

/// Of the skills under way, the highest in this order has the body, and then the newest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Post,
    Run,
    Chase,
    Kick,
    Raw,
}

impl Rank {
    fn of(name: &str) -> Self {
        match name {
            "take_post" | "keep_goal" | "watch_ball" => Self::Post,
            "run_to" | "run_ahead" | "mark" | "block" | "support" | "make_room" => Self::Run,
            "intercept" | "chase_ball" | "find_ball" => Self::Chase,
            "shoot" | "pass" | "pass_to" | "dribble" | "clear" => Self::Kick,
            _ => Self::Raw,
        }
    }
}

/// A skill's place among those under way, and why it failed, if it did.
type Ended = (usize, Result<(), Term>);

/// What a skill does in one cycle.
enum Step {
    /// It goes on.
    Going(Option<Command>),
    /// It ends with this.
    Last(Option<Command>),
    /// It has nothing to do now, and leaves the body to the next.
    Idle,
}

/// The cycle's orders, and the skill that they end, if they do. `mates` are the names of its side, by shirt.
pub(crate) fn perform<'s>(
    model: &mut Model,
    skills: impl Iterator<Item = &'s Term>,
    mates: &[Sym],
) -> (Orders, Option<Ended>) {
    let shirt_of = &|name: &Term| mates.iter().position(|&known| name.as_atom() == Some(known));
    let skills = SmallVec::<[_; 4]>::from_iter(skills);
    let names = skills.iter().map(|skill| skill.name().map_or("", Sym::as_str));
    let mut order: SmallVec<[_; 4]> =
        names.enumerate().map(|(place, name)| (Rank::of(name), place, name)).collect();
    order.sort_unstable_by_key(|&(rank, place, _)| (rank, place));
    let catch = || model.catch().filter(|_| order.iter().any(|&(.., name)| name == "keep_goal"));
    let forced = model.line_up().or_else(|| catch().map(Some));
    let (mut orders, mut ended) = (forced.map(|command| model.gaze(command)), None);
    for &(rank, place, name) in order.iter().rev() {
        let args = skills[place].args();
        match orders {
            Some(_) => break,
            None if rank == Rank::Raw => {
                let given = raw(name, args);
                (orders, ended) =
                    (given, Some((place, given.map(drop).ok_or_else(|| term!("bad_arguments")))));
                break;
            }
            None => match model.step(name, args, shirt_of) {
                Ok(Step::Idle) => {}
                Ok(Step::Going(command)) => orders = Some(model.gaze(command)),
                Ok(Step::Last(None)) => ended = ended.or(Some((place, Ok(())))),
                Ok(Step::Last(command)) => {
                    (orders, ended) = (Some(model.gaze(command)), Some((place, Ok(()))))
                }
                Err(cause) => ended = ended.or(Some((place, Err(cause)))),
            },
        }
    }
    let orders = orders
        .unwrap_or_else(|| if order.is_empty() { Orders::default() } else { model.gaze(None) });
    model.last_command = orders.command.map(|command| (command, model.mode));
    (orders, ended)
}

fn raw(name: &str, args: &[Term]) -> Option<Orders> {
    let number = |place: usize| args.get(place).map_or(Some(0.0), Term::as_f64);
    let command = match name {
        "dash" => Command::Dash { power: number(0)?, direction: number(1)? },
        "kick" => Command::Kick { power: number(0)?, direction: number(1)? },
        "turn" => Command::Turn(number(0)?),
        "catch" => Command::Catch(number(0)?),
        "tackle" => Command::Tackle(number(0)?),
        "move" => Command::Move(point(number(0)?, number(1)?)),
        "turn_neck" => return Some(Orders { turn_neck: Some(number(0)?), ..Orders::default() }),
        "change_view" => {
            let view = View::named(args[0].as_atom()?.as_str())?;
            return Some(Orders { change_view: Some(view), ..Orders::default() });
        }
        _ => return Some(Orders::default()),
    };
    Some(Orders { command: Some(command), ..Orders::default() })
}

impl Model {
    fn step(
        &self,
        name: &str,
        args: &[Term],
        shirt_of: &dyn Fn(&Term) -> Option<usize>,
    ) -> Result<Step, Term> {
        let number = |place: usize| args[place].as_f64().ok_or_else(|| term!("bad_arguments"));
        let place = |first: usize| Ok::<Point, Term>(point(number(first)?, number(first + 1)?));
        let mate = || shirt_of(&args[0]).ok_or_else(|| term!("bad_arguments"));
        let (ball, is_live) = (self.ball.pos, self.is_live());
        let aim = match name {
            _ if Rank::of(name) == Rank::Kick && !self.can_kick() => {
                return Err(term!("no_ball"));
            }
            "shoot" => self.shot(),
            "clear" => self.clearance(),
            "pass_to" => self.pass_to(place(0)?),
            "pass" => self.pass(mate()?).ok_or_else(|| term!("unseen", &args[0]))?,
            "dribble" => return Ok(Step::Last(Some(self.kick(self.dribble(number(0)?).vel)))),
            "intercept" if self.can_kick() => return Ok(Step::Last(None)),
            "intercept" | "chase_ball" => {
                return Ok(if self.may_play() {
                    Step::Going(self.intercept())
                } else {
                    Step::Idle
                });
            }
            "find_ball" => {
                return Ok(if self.ball.age == 0 {
                    Step::Last(None)
                } else {
                    Step::Going(self.search())
                });
            }
            "run_to" if self.pos.distance(place(0)?) < 1.5 => return Ok(Step::Last(None)),
            "keep_goal" => return Ok(Step::Going(self.keep_goal())),
            "watch_ball" => {
                return Ok(Step::Going(if self.knows_ball() {
                    self.face(ball)
                } else {
                    self.search()
                }));
            }
            _ => {
                let (spot, effort) = match name {
                    "run_to" => (Some(place(0)?), Effort::Sprint),
                    "run_ahead" => (Some(self.pos.move_towards(GOAL, number(0)?)), Effort::Sprint),
                    "mark" => (
                        self.marking_spot(number(0)? as usize)
                            .filter(|spot| is_live && spot.x < 0.0),
                        Effort::Sprint,
                    ),
                    "block" => (
                        Some(ball.move_towards(point(4.0, 0.0) - GOAL, number(0)?)),
                        Effort::Sprint,
                    ),
                    "support" => {
                        (Some(ball + place(0)? * point(1.0, -ball.y.signum())), Effort::Jog)
                    }
                    "make_room" => {
                        let (shirt, metres) = (mate()?, number(1)?);
                        let other = known(&self.mates).find(|&(known, _)| known == shirt);
                        let away = |from: Point| {
                            from + (self.pos - from).normalize_or(Point::Y) * (metres + 2.0)
                        };
                        (other.map(|(_, other)| away(other.pos)), Effort::Jog)
                    }
                    _ => {
                        let post = place(0)? + ball * place(2)?;
                        // One who is caught upfield, or is wanted in attack, hurries.
                        let is_urgent = if self.has_possession {
                            post.x > self.pos.x + 4.0 && post.x > 15.0
                        } else {
                            post.x < self.pos.x - 4.0 && ball.x < self.pos.x + 5.0
                        };
                        (
                            Some(post),
                            if is_live && is_urgent && self.stamina.level > 3500.0 {
                                Effort::Sprint
                            } else {
                                Effort::Jog
                            },
                        )
                    }
                };
                return Ok(spot.map_or(Step::Idle, |spot| Step::Going(self.occupy(spot, effort))));
            }
        };
        Ok(Step::Last(Some(if self.should_trap(&aim) { self.trap() } else { self.kick(aim.vel) })))
    }
}
