// Calls each price to those who are still in, until one is left.
+!start : buyers(Buyers) <- for (.member(Buyer, Buyers)) { +still_in(Buyer); }; !call(1).

+!call(Price) <- .findall(Buyer, still_in(Buyer), Buyers); .length(Buyers, Count); +awaits(Count); .send(Buyers, achieve, consider(Price)).

+!bid(Price) <- .tally; !answered(Price).
+!fold(Price, Buyer) <- -still_in(Buyer); !answered(Price).

+!answered(_) : awaits(Left) & Left > 1 <- -awaits(Left); +awaits(Left - 1).
+!answered(Price) : .count(still_in(_), Count) & Count > 1 <- -awaits(1); !!call(Price + 1).
+!answered(Price) <- .finish(Price).
