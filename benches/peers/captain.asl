// Leads round after round. It counts down the replies that it awaits at each stage.
+!start <- !lead(1).

+!lead(Round) : rounds(Last) & Round > Last <- .finish(Last).
+!lead(Round) : crew(Crew) <- +awaits(Round, agreed, 4); .send(Crew, achieve, join(Round)).

+!hear(Round, Stage) <- !heard(Round, Stage).
+!heard(Round, Stage) : awaits(Round, Stage, Left) & Left > 1 <- -awaits(Round, Stage, Left); +awaits(Round, Stage, Left - 1).
+!heard(Round, Stage) : awaits(Round, Stage, 1) <- -awaits(Round, Stage, 1); !all_have(Round, Stage).

+!all_have(Round, agreed) : crew(Crew) <- +committed(Round); +worked(Round); +awaits(Round, reported, 4); .send(Crew, achieve, work(Round)).
+!all_have(Round, reported) : crew(Crew) <- -committed(Round); +awaits(Round, confirmed, 4); .send(Crew, achieve, leave(Round)).
+!all_have(Round, confirmed) <- -worked(Round); .tally; !!lead(Round + 1).
