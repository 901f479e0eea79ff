p SentEval.ask(:instance_eval, "secret")
