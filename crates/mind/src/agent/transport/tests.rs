use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::*;

const PEERS: [AgentId; 2] = [AgentId(0), AgentId(1)];

fn radio(retries: u32, bandwidth: u32) -> LinkSettings {
    LinkSettings { delay: 5, retries, bandwidth, expiry: 3, ..LinkSettings::default() }
}

/// Sends 0..40 from one end, a message every third frame, over a channel that loses, repeats and
/// reorders. Gives what the other end was delivered, and the frames at which the sender gave up.
fn exchange(
    seed: u64,
    loss: f64,
    radio: &LinkSettings,
    best_effort: bool,
    owed: fn(u32) -> bool,
) -> (Vec<u32>, Vec<u32>) {
    let (mut luck, mut ends) =
        (Pcg64::seed_from_u64(seed), [Transport::default(), Transport::default()]);
    let (mut air, mut delivered, mut gave_up) =
        (Vec::<(u32, usize, Packet<u32>)>::new(), Vec::new(), Vec::new());
    for now in (0..2_000).map(Frame) {
        for (_, to, packet) in air.extract_if(.., |(due, ..)| *due == now.0).collect::<Vec<_>>() {
            ends[to].receive(PEERS[1 - to], packet, now, 5, &mut |notice| {
                if let Notice::Delivered(payload) = notice {
                    delivered.push(payload);
                }
            });
        }
        match (now.0 % 3 == 0 && now.0 < 120, best_effort) {
            (true, false) => ends[0].send(PEERS[1], now.0 / 3, owed(now.0 / 3)),
            (true, true) => ends[0].send_best_effort(PEERS[1], now.0 / 3, now),
            _ => {}
        }
        for (from, end) in ends.iter_mut().enumerate().filter(|(_, end)| end.next_due() <= now) {
            let packets = end.poll(now, radio, |_| false, &mut |_, notice| {
                gave_up.extend((notice == Notice::Unreachable).then_some(now.0))
            });
            assert!(radio.bandwidth == 0 || packets.len() <= radio.bandwidth as usize);
            for (_, packet) in packets {
                for _copy in 0..2 {
                    if !luck.random_bool(loss.sqrt()) {
                        air.push((now.0 + luck.random_range(1..=5), 1 - from, packet.clone()));
                    }
                }
            }
        }
    }
    assert!(ends[0].is_quiet(), "seed {seed}");
    (delivered, gave_up)
}

#[test]
fn acknowledged_sends_arrive_once_and_in_order() {
    for seed in 0..100 {
        assert_eq!(
            exchange(seed, 0.3, &radio(30, seed as u32 % 3), false, |_| false),
            ((0..40).collect(), vec![]),
            "seed {seed}"
        );
    }
}

#[test]
fn a_message_is_missed_only_if_its_sender_gave_up_after_sending_it() {
    let mut missed = 0;
    for seed in 0..200 {
        let (delivered, gave_up) = exchange(seed, 0.6, &radio(1, 0), false, |_| false);
        assert!(delivered.is_sorted_by(|a, b| a < b), "seed {seed}: {delivered:?}");
        for message in (0..40).filter(|message| !delivered.contains(message)) {
            missed += 1;
            assert!(
                gave_up.iter().any(|&frame| frame >= 3 * message),
                "seed {seed}: {message} vanished"
            );
        }
    }
    assert!(missed > 100, "only {missed} were missed");
}

#[test]
fn best_effort_sends_arrive_at_most_once_and_are_never_retried() {
    let (mut delivered, gave_up) = exchange(1, 0.3, &radio(30, 0), true, |_| false);
    let count = delivered.len();
    delivered.sort();
    delivered.dedup();
    assert!(
        delivered.len() == count && (20..40).contains(&count) && gave_up.is_empty(),
        "{delivered:?}"
    );
}

#[test]
fn a_late_or_repeated_acknowledgement_is_harmless() {
    let (mut end, radio) = (Transport::default(), radio(30, 0));
    let poll = |end: &mut Transport<char>, now| {
        end.poll(Frame(now), &radio, |_| false, &mut |_, _| panic!("no notice is due"))
    };
    end.send(PEERS[1], 'a', true);
    poll(&mut end, 0);
    end.receive(PEERS[1], Packet::Ack(1), Frame(2), 5, &mut |_| {});
    end.send(PEERS[1], 'b', true);
    poll(&mut end, 2);
    for stale in [1, 0, 1] {
        end.receive(PEERS[1], Packet::Ack(stale), Frame(3), 5, &mut |_| panic!("no notice is due"));
    }
    assert_eq!(
        poll(&mut end, 12),
        [(PEERS[1], Packet::Data { number: 1, floor: 1, payload: 'b' })]
    );
}

#[test]
fn silence_is_unreachability_unless_it_is_excused_and_probes_back_off() {
    let (mut end, radio) = (Transport::default(), radio(2, 0));
    let (mut gave_up, mut probes) = (Vec::new(), Vec::new());
    end.send(PEERS[1], (), true);
    for now in 0..250 {
        let packets = end.poll(Frame(now), &radio, |_| now < 100, &mut |_, _| gave_up.push(now));
        probes.extend(packets.iter().filter(|(_, packet)| *packet == Packet::Probe).map(|_| now));
    }
    assert_eq!((gave_up, probes), (vec![112], vec![114, 116, 120, 128, 144, 176, 208, 240]));
}

#[test]
fn a_best_effort_send_expires_while_it_waits_for_bandwidth() {
    let (mut end, mut expired) = (Transport::default(), Vec::new());
    (0..5).for_each(|payload| end.send_best_effort(PEERS[1], payload, Frame(0)));
    let sent: usize = (0..9)
        .map(|now| {
            end.poll(Frame(now), &radio(2, 1), |_| false, &mut |_, notice| expired.push(notice))
                .len()
        })
        .sum();
    assert_eq!((sent, expired), (3, vec![Notice::Expired(3), Notice::Expired(4)]));
}

#[test]
fn what_is_owed_arrives_once_and_in_order_however_often_the_retries_run_out() {
    for seed in 0..200 {
        let (delivered, gave_up) = exchange(seed, 0.4, &radio(1, 0), false, |it| it % 3 == 0);
        assert!(!gave_up.is_empty() && delivered.is_sorted_by(|a, b| a < b), "seed {seed}");
        assert!((0..40).step_by(3).all(|it| delivered.contains(&it)), "seed {seed}: {delivered:?}");
    }
}
