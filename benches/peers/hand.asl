// Agrees, works and reports, and confirms the end.
+!join(Round) : captain(Captain) <- +committed(Round); .send(Captain, achieve, hear(Round, agreed)).
+!work(Round) : captain(Captain) <- +worked(Round); .send(Captain, achieve, hear(Round, reported)).
+!leave(Round) : captain(Captain) <- -committed(Round); -worked(Round); .send(Captain, achieve, hear(Round, confirmed)).
