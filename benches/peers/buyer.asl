// Bids up to its value.
+!consider(Price) : worth(Value) & Price <= Value <- .send(clerk, achieve, bid(Price)).
+!consider(Price) : .my_name(Me) <- .send(clerk, achieve, fold(Price, Me)).
