% SWI-Prolog's side: `swipl -O -g "measure(closure)" -t halt queries.pl` prints JSON.
:- table path/2.
:- dynamic edge/2, r/2, s/2.

path(X, Y) :- edge(X, Y).
path(X, Z) :- path(X, Y), edge(Y, Z).

load(closure) :- forall(between(1, 999, X), (Y is X + 1, assertz(edge(X, Y)))).
load(join) :- forall(between(0, 4999, N), (Y is N * 7 mod 5000, Z is N * 3, assertz(r(N, Y)), assertz(s(N, Z)))).

answers(closure, Count) :- findall(X-Y, path(X, Y), All), length(All, Count).
answers(join, Count) :-
    aggregate_all(sum(Each), (between(1, 200, _), findall(X-Y-Z, (r(X, Y), s(Y, Z)), All), length(All, Each)), Count).

measure(Workload) :-
    load(Workload), compile_predicates([edge/2, r/2, s/2]),
    statistics(cputime, Began), answers(Workload, Count), statistics(cputime, Ended),
    Seconds is Ended - Began,
    format('{"units": ~d, "cpu_seconds": ~6f}~n', [Count, Seconds]).
