from benchmarks import soundness
from benchmarks.generator import generate, identities, identity
from symreg.prove import Proof
from symreg.read import claim_reader
from symreg.sample import sample


def test_random_claims_give_no_false_proof_and_no_false_counterexample(capsys):
    status = soundness.main(["--first", "0", "--count", "200"])
    output = capsys.readouterr().out
    assert status == 0, output
    header, *_, totals = ([cell.strip() for cell in row.split("|")] for row in output.splitlines())
    assert int(dict(zip(header, totals))["mutated, proved"]) > 10


def test_every_identity_holds_at_some_point():
    found = [sample(identity(k), thorough=False) for k in range(len(identities()))]
    assert [line for line, f in zip(identities(), found) if f.counterexample or not f.held] == []


def test_a_prover_that_accepts_everything_is_caught(monkeypatch):
    monkeypatch.setattr(soundness, "prove", lambda claim, *_, steps: Proof(claim, (), ()))
    monkeypatch.setattr(soundness, "minimised", lambda claim, steps: claim)
    mutated = [seed for seed in range(40) if generate(seed).mutated]
    caught = [soundness.outcome(seed)[1] == "false proof" for seed in mutated]
    assert sum(caught) > len(caught) / 2


def test_a_seed_names_one_claim():
    assert generate(7) == generate(7) != generate(8)


def test_a_false_proof_is_minimised(monkeypatch):
    monkeypatch.setattr(soundness, "prove", lambda claim, *_, steps: Proof(claim, (), ()))
    large = claim_reader("(a + b)^2 + c = a^2 + b^2 + c", ["c > 0"]).likeliest().claim
    small = soundness.minimised(large, steps=1)
    assert (small.goal.size, small.facts) == (3, ())
