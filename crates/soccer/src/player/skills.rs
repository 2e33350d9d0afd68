//! The actions that plans can call, and which of them has the body in a cycle.

use consa_logic::{Sym, Term, term};
use smallvec::SmallVec;

use super::model::Model;
use super::posts::interpolate;
use super::running::Effort;
use crate::geometry::{GOAL, Point, point, unit};
use crate::server::{Command, Orders, View};

/// Each action's head. The first ten are the server's commands, as they are.
pub(crate) const ACTIONS: [&str; 32] = [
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
    "lead(Mate, Direction, Speed)",
    "dribble(Direction)",
    "shield",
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
    "mark_zone(Radius, Back)",
    "find_space(Radius)",
    "keep_goal",
    "watch_ball",
    "take_post(X, Y, PullX, PullY)",
    "keep_post(Xs, Ys, Pulls)",
];

/// Of the skills under way, the highest in this order has the body, and then the newest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Post,
    Roam,
    Run,
    Mark,
    Chase,
    Kick,
    Raw,
}

impl Rank {
    fn of(name: &str) -> Self {
        match name {
            "take_post" | "keep_post" | "keep_goal" | "watch_ball" => Self::Post,
            "find_space" => Self::Roam,
            "mark_zone" => Self::Mark,
            "run_to" | "run_ahead" | "mark" | "block" | "support" | "make_room" => Self::Run,
            "intercept" | "chase_ball" | "find_ball" => Self::Chase,
            "shoot" | "pass" | "pass_to" | "lead" | "dribble" | "shield" | "clear" => Self::Kick,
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

/// An action that is under way.
#[derive(Clone, Copy)]
struct Call<'a> {
    name: &'a str,
    args: &'a [Term],
    /// The names of the player's side, by shirt.
    mates: &'a [Sym],
}

fn bad_arguments() -> Term {
    term!("bad_arguments")
}

impl Call<'_> {
    fn number(self, place: usize) -> Result<f64, Term> {
        self.args[place].as_f64().ok_or_else(bad_arguments)
    }

    fn place(self, first: usize) -> Result<Point, Term> {
        Ok(point(self.number(first)?, self.number(first + 1)?))
    }

    /// The value of a list of figures for the ball at `x`.
    fn figure_at(self, place: usize, x: f64) -> Result<f64, Term> {
        let figures = self.args[place].as_list().and_then(|it| {
            it.into_iter().map(Term::as_f64).collect::<Option<SmallVec<[f64; 8]>>>()
        });
        figures.and_then(|figures| interpolate(&figures, x)).ok_or_else(bad_arguments)
    }

    fn mate(self) -> Result<usize, Term> {
        self.mates
            .iter()
            .position(|&it| self.args[0].as_atom() == Some(it))
            .ok_or_else(bad_arguments)
    }

    fn raw(self) -> Result<Orders, Term> {
        let number =
            |place: usize| if place < self.args.len() { self.number(place) } else { Ok(0.0) };
        let command = match self.name {
            "dash" => Command::Dash { power: number(0)?, direction: number(1)? },
            "kick" => Command::Kick { power: number(0)?, direction: number(1)? },
            "turn" => Command::Turn(number(0)?),
            "catch" => Command::Catch(number(0)?),
            "tackle" => Command::Tackle(number(0)?),
            "move" => Command::Move(self.place(0)?),
            "turn_neck" => return Ok(Orders { turn_neck: Some(number(0)?), ..Orders::default() }),
            "change_view" => {
                let view = self.args[0].as_atom().and_then(|it| View::named(it.as_str()));
                return Ok(Orders {
                    change_view: Some(view.ok_or_else(bad_arguments)?),
                    ..Orders::default()
                });
            }
            _ => return Ok(Orders::default()),
        };
        Ok(Orders { command: Some(command), ..Orders::default() })
    }
}

/// The cycle's orders, and the skill that they end, if they do. `mates` are the names of its side, by shirt.
pub(crate) fn perform<'s>(
    model: &mut Model,
    skills: impl Iterator<Item = &'s Term>,
    mates: &[Sym],
) -> (Orders, Option<Ended>) {
    let call =
        |it: &'s Term| Call { name: it.name().map_or("", Sym::as_str), args: it.args(), mates };
    let calls =
        skills.map(call).enumerate().map(|(place, call)| (Rank::of(call.name), place, call));
    let mut order = SmallVec::<[_; 4]>::from_iter(calls);
    order.sort_unstable_by_key(|&(rank, place, _)| (rank, place));
    let catch = || model.catch().filter(|_| order.iter().any(|it| it.2.name == "keep_goal"));
    let post = || order.iter().rev().find_map(|it| model.post(it.2).ok()?);
    let forced = model.line_up().or_else(|| catch().map(Some));
    let (mut orders, mut ended) = (forced.map(|command| model.gaze(command)), None);
    for &(rank, place, call) in order.iter().rev() {
        let step = match rank {
            _ if orders.is_some() => break,
            Rank::Raw => {
                let given = call.raw();
                (orders, ended) = (given.clone().ok(), Some((place, given.map(drop))));
                break;
            }
            Rank::Kick => model.touch(call),
            Rank::Chase => Ok(model.chase(call)),
            Rank::Run => model.make_run(call),
            Rank::Roam | Rank::Mark => {
                post().map_or(Ok(Step::Idle), |post| model.work_zone(call, post))
            }
            Rank::Post => model.stand(call),
        };
        match step {
            Ok(Step::Idle) => {}
            Ok(Step::Going(command)) => orders = Some(model.gaze(command)),
            Ok(Step::Last(None)) => ended = ended.or(Some((place, Ok(())))),
            Ok(Step::Last(command)) => {
                (orders, ended) = (Some(model.gaze(command)), Some((place, Ok(()))))
            }
            Err(cause) => ended = ended.or(Some((place, Err(cause)))),
        }
    }
    let is_kicking = order.iter().any(|it| it.0 == Rank::Kick);
    model.set_ups = if is_kicking && ended.is_none() { model.set_ups + 1 } else { 0 };
    let orders = orders
        .unwrap_or_else(|| if order.is_empty() { Orders::default() } else { model.gaze(None) });
    model.last_command = orders.command.map(|command| (command, model.mode));
    (orders, ended)
}

impl Model {
    fn touch(&self, call: Call<'_>) -> Result<Step, Term> {
        let one = |command: Option<Command>| Ok(Step::Last(command.or(Some(Command::Turn(0.0)))));
        let vel = match call.name {
            _ if !self.can_kick() => return Err(term!("no_ball")),
            "shoot" => self.shot().vel,
            "clear" => self.clearance().vel,
            "pass_to" => self.pass_to(call.place(0)?).vel,
            "pass" => self.pass(call.mate()?).ok_or_else(|| term!("unseen", &call.args[0]))?.vel,
            "lead" => call.mate().and(Ok(unit(call.number(1)?) * call.number(2)?))?,
            "shield" => return one(self.shield().command),
            _ => return one(self.dribble(call.number(0)?).command),
        };
        // A direction is only good from where the ball is now, so that is for a plan to choose again.
        match self.set_up(vel) {
            Some(touch) if call.name != "lead" => Ok(Step::Going(Some(touch))),
            touch => one(touch.or_else(|| Some(self.send(vel)))),
        }
    }

    fn chase(&self, call: Call<'_>) -> Step {
        match call.name {
            "find_ball" if self.ball.age == 0 => Step::Last(None),
            "find_ball" => Step::Going(self.search()),
            "intercept" if self.can_kick() => Step::Last(None),
            _ if self.may_play() => Step::Going(self.intercept()),
            _ => Step::Idle,
        }
    }

    fn go(&self, spot: Option<Point>, effort: Effort) -> Step {
        spot.map_or(Step::Idle, |spot| Step::Going(self.occupy(spot, effort)))
    }

    fn make_run(&self, call: Call<'_>) -> Result<Step, Term> {
        let ball = self.ball.pos;
        Ok(match call.name {
            "run_to" if self.pos.distance(call.place(0)?) < 1.5 => Step::Last(None),
            "run_to" => self.go(Some(call.place(0)?), Effort::Sprint),
            "run_ahead" => self.go(Some(self.pos.move_towards(GOAL, call.number(0)?)), Effort::Run),
            "mark" => {
                let spot = self.marking_spot(call.number(0)? as usize);
                self.go(spot.filter(|spot| self.is_live() && spot.x < 0.0), Effort::Sprint)
            }
            "block" => self.go(
                Some(self.focus().move_towards(point(4.0, 0.0) - GOAL, call.number(0)?)),
                Effort::Sprint,
            ),
            "support" => {
                self.go(Some(ball + call.place(0)? * point(1.0, -ball.y.signum())), Effort::Jog)
            }
            _ => {
                let (other, metres) =
                    (Some(self.mates[call.mate()?]).filter(|it| it.is_known()), call.number(1)?);
                let away =
                    |from: Point| from + (self.pos - from).normalize_or(Point::Y) * (metres + 2.0);
                self.go(other.map(|other| away(other.pos)), Effort::Jog)
            }
        })
    }

    fn work_zone(&self, call: Call<'_>, post: Point) -> Result<Step, Term> {
        if call.name == "find_space" {
            let spot = self.open_spot(post, call.number(0)?);
            return Ok(self.go(
                spot,
                if post.x > 0.0 || self.stamina.level > 5500.0 { Effort::Run } else { Effort::Jog },
            ));
        }
        let spot = self.zone_spot(post, call.number(0)?, call.number(1)?);
        let is_urgent = spot.is_some_and(|spot| spot.x < -33.0 && self.focus().x < -20.0);
        Ok(self.go(spot, if is_urgent { Effort::Sprint } else { Effort::Run }))
    }

    /// The place that a skill has the player keep to, if it is of that kind.
    fn post(&self, call: Call<'_>) -> Result<Option<Point>, Term> {
        let Point { x, y } = self.focus();
        Ok(match call.name {
            "take_post" => Some(call.place(0)? + self.focus() * call.place(2)?),
            "keep_post" => Some(point(
                call.figure_at(0, x)?,
                call.figure_at(1, x)? + y * call.figure_at(2, x)?,
            )),
            _ => None,
        })
    }

    fn stand(&self, call: Call<'_>) -> Result<Step, Term> {
        Ok(Step::Going(match self.post(call)? {
            Some(post) => self.occupy(post, self.effort_for(post)),
            None if call.name == "keep_goal" => self.keep_goal(),
            None if self.knows_ball() => self.face(self.ball.pos),
            None => self.search(),
        }))
    }
}
