"""Prices, Greeks and their errors, against references from outside the library."""

import _thread
import threading

import numpy as np
import pricing_references as known
import pricing_sweeps as sweeps
import pytest
import warpdice as wd

PDE = {"spot": 100, "maturity": 1, "alpha": 0.2, "nu": 0.5, "beta": 1, "strikes": [90, 100, 110]}


def job_of(contract, spots=100, volatilities=0.2, maturity=1, count=1, **more):
    dates = {"maturity": maturity, "count": count}
    market = {"spots": spots, "volatilities": volatilities, "dates": dates, "seed": 1}
    terms = {"type": "european", "strike": 100} | contract
    return market | {"contract": terms, "method": "monte_carlo"} | more


def assert_covers(value, error, truth, max_error):
    assert abs(value - truth) <= 4 * error
    assert error <= max_error


@pytest.mark.parametrize(("has_nu", "allowed"), [(False, 5e-4), (True, 2e-3)])
def test_the_pde_is_accurate_and_knows_its_error(has_nu, allowed):
    found, refused = sweeps.outcomes(sweeps.pde_errors, 7, 40, has_nu)
    assert refused == 0
    assert np.all(abs(found[:, 0]) <= allowed)
    assert np.all(found[:, 1] <= 1)


@pytest.mark.parametrize(("beta", "nu"), [(0, 0.5), (0.6, 1.2), (1, 2.2), (1.7, 0.8)])
def test_the_pde_averages_cev_over_paths_of_the_volatility(beta, nu):
    job = PDE | {"spot": 1, "beta": beta, "nu": nu, "alpha": 0.4, "strikes": [1, 1.5, 3]}
    variances = 0.4**2 * known.variance_ratios(nu, seed=2)
    truth = [known.cev_time_value(strike, variances, beta).mean() for strike in job["strikes"]]
    assert wd.price(job).prices == pytest.approx(truth, abs=2e-3 * truth[0])


def test_the_pde_names_a_likely_alpha():
    with pytest.raises(ValueError, match=r"for 20% write 0\.2"):
        wd.price(PDE | {"alpha": 20})
    with pytest.raises(ValueError, match=r"for a nu of 60% write 0\.6"):
        wd.price(PDE | {"nu": 60})
    with pytest.warns(RuntimeWarning, match="for 20% write 20"):
        wd.price(PDE | {"beta": 0})


def test_at_maturity_an_option_has_its_intrinsic_value():
    for grid in ({}, {"x": 100}):
        assert wd.price(PDE | {"maturity": 0, "grid": grid}).prices.tolist() == [10, 0, 0]
    result = wd.price(job_of({"type": "asian"}, 107, maturity=0, count=12, rate=0.1), greeks=True)
    assert (result.price, result.errors[0], result.vegas[0]) == (7, 0, 0)
    assert result.deltas[0] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("limits", [(0.01, 1, 2), (1, 4, 1.5), (0.01, 4, 6)])
def test_the_standard_error_covers_the_truth(limits):
    """A true coverage of 95% falls below these bounds once in 500 seeds."""
    errors = []
    for kind in sweeps.KINDS:
        found, refused = sweeps.outcomes(sweeps.price_error, 11, 15, kind, *limits, paths=1 << 15)
        assert refused == 0
        errors.extend(found)
    assert np.mean(np.array(errors) <= 1.96) >= 0.87
    assert max(errors) < 5.5


@pytest.mark.parametrize("kind", sweeps.KINDS)
@pytest.mark.parametrize("limits", [(0.01, 1, 2), (0.01, 4, 6)])
def test_the_default_method_covers_the_truth(kind, limits):
    found, refused = sweeps.outcomes(sweeps.price_error, 12, 8, kind, *limits, method="auto")
    assert refused == 0
    assert found.max() < 4.5


@pytest.mark.parametrize(
    ("job", "truth"),
    [
        (job_of({}, 100, 2, 4), known.black(1, 100, 100, 4)),
        (job_of({"type": "asian"}, 100, 2, 4, 12), known.arithmetic_asian(1, 100, 100, 4, 12)),
        (
            job_of({"type": "basket"}, [100, 80], [2, 1.5], 4, correlations=0.3),
            known.basket_of_two(1, [50, 40], 100, [4, 3], 0.3),
        ),
    ],
)
def test_a_total_volatility_of_four_is_covered_for_most_seeds(job, truth):
    results = [wd.price(job, seed=seed, paths=1 << 14) for seed in range(200)]
    assert sum(abs(result.price - truth) <= 1.96 * result.errors[0] for result in results) >= 180
    assert max(result.errors[0] for result in results) < 0.01 * truth


def test_each_asset_of_many_may_be_the_one_that_pays():
    spots, deviations = np.linspace(95, 105, 12), np.linspace(0.22, 0.19, 12)
    job = job_of({"type": "best_of", "strike": 330}, spots, deviations, correlations=0.4)
    result = wd.price(job, paths=1 << 16)
    truth = known.rainbow(1, True, spots, 330, deviations, 0.4)
    assert_covers(result.price, result.errors[0], truth, 0.01 * truth)


@pytest.mark.parametrize(
    ("side", "knock", "level"), [(1, "down_and_in", 60), (-1, "up_and_in", 170)]
)
def test_a_path_may_have_to_go_far_and_come_back(side, knock, level):
    terms = {"right": "call" if side > 0 else "put", "barrier": {"knock": knock, "level": level}}
    result = wd.price(job_of(terms, count=52), paths=1 << 17)
    truth = known.barrier(side, 100, 100, 0.2, 52, knock, level)
    assert_covers(result.price, result.errors[0], truth, 0.03 * truth)
    assert result.warnings == []


@pytest.mark.parametrize(
    "job",
    [
        job_of({"strike": 105}, volatilities=1e-4),
        job_of({"strike": 0, "right": "put"}),
        job_of({"strike": 120, "barrier": {"knock": "up_and_out", "level": 120}}, count=4),
        job_of({"barrier": {"knock": "down_and_in", "level": 90}}),
    ],
)
def test_an_option_that_cannot_pay_is_worth_nothing(job):
    result = wd.price(job, tolerance=1e-9)
    assert (result.price, result.errors[0], result.warnings) == (0, 0, [])


def test_too_few_paying_paths_never_meet_a_tolerance():
    narrow = job_of({"barrier": {"knock": "up_and_out", "level": 100.001}})
    with pytest.raises(wd.Error, match="paths pay anything"):
        wd.price(narrow, tolerance=1, paths=1 << 18)


@pytest.mark.parametrize(("method", "jobs"), [("monte_carlo", 8), ("auto", 3)])
@pytest.mark.parametrize("kind", sweeps.KINDS)
def test_greeks_are_within_their_errors(kind, method, jobs):
    options = {"paths": 1 << 16, "method": method}
    found, refused = sweeps.outcomes(sweeps.greek_errors, 13, jobs, kind, **options)
    assert refused == 0
    assert np.all(found[:, :2] < 4.5)
    assert np.median(found[:, 2:]) < 0.01


@pytest.mark.parametrize("volatility", [0, 1e-7])
@pytest.mark.parametrize("barrier", [None, {"knock": "up_and_out", "level": 100.502}])
def test_greeks_without_volatility(volatility, barrier):
    """The forward is 100.50125, which is closer to the barrier than any ordinary bump."""
    job = job_of({"barrier": barrier}, volatilities=volatility, rate=0.005)
    result = wd.price(job, greeks=True, paths=1 << 16, dtype="float32")
    assert result.deltas[0] == pytest.approx(1, abs=1e-3)
    assert abs(result.vegas[0]) < 4 * result.vega_standard_errors[0]
    assert barrier or result.vega_standard_errors[0] < 0.01


def test_a_delta_has_no_bias_between_a_close_strike_and_barrier():
    terms = {"right": "put", "strike": 99.972, "barrier": {"knock": "up_and_out", "level": 100.003}}
    result = wd.price(job_of(terms, volatilities=1.6e-4, count=5), greeks=True)

    def price(spot):
        return known.barrier(-1, spot, 99.972, 1.6e-4, 5, "up_and_out", 100.003)

    truth = sweeps.slope(price, 100, 2e-5)
    assert_covers(result.deltas[0], result.delta_standard_errors[0], truth, 1e-3)


def test_a_delta_that_does_not_exist_is_named():
    job = job_of({"strike": 90, "barrier": {"knock": "down_and_out", "level": 100 - 1e-12}}, 100, 0)
    with pytest.warns(RuntimeWarning, match="no derivative"):
        result = wd.price(job, greeks=True, paths=1024)
    assert result.delta_standard_errors[0] > abs(result.deltas[0])


@pytest.mark.parametrize("knock", ["down_and_out", "down_and_in"])
@pytest.mark.parametrize("spot", [90, 100])
def test_a_barrier_follows_its_history(knock, spot):
    def price(already_hit):
        barrier = {"knock": knock, "level": 95, "already_hit": already_hit}
        return wd.price(job_of({"barrier": barrier}, spot, count=6), paths=1 << 16)

    hit, clear = price(True), price(False)
    plain = known.black(1, spot, 100, 0.2) * knock.endswith("in")
    assert_covers(hit.price, hit.errors[0], plain, 0.01)
    assert_covers(
        clear.price, clear.errors[0], known.barrier(1, spot, 100, 0.2, 6, knock, 95), 0.02
    )


def test_a_note_follows_its_history():
    note = {"type": "autocallable", "references": 100, "barrier": 0.75, "watch": "on_every_date"}
    puts = known.barrier(-1, 70, 100, 0.2, 2, "down_and_in", 75), known.black(-1, 70, 100, 0.2)
    for already_hit, put in zip((False, True), puts, strict=True):
        result = wd.price(
            job_of({}, 70, count=2) | {"contract": note | {"already_hit": already_hit}}
        )
        assert_covers(result.price, result.errors[0], 1 - put / 100, 1e-4)


def test_the_error_in_f32_includes_its_rounding():
    job = job_of({"strike": 1.1001}, 1.1, 0.01, 1 / 365)
    truth = known.black(1, 1.1, 1.1001, 0.01 / np.sqrt(365))
    result = wd.price(job, dtype="float32")
    assert_covers(result.price, result.errors[0], truth, 2e-7)
    with pytest.warns(RuntimeWarning, match="which f32 cannot reach"):
        wd.price(job, dtype="float32", tolerance=1e-9)


@pytest.mark.parametrize(
    "job",
    [
        job_of({"type": "basket"}, [100] * 512, count=2048, correlations=0.3),
        job_of({"type": "best_of", "strike": 300}, [100] * 300, correlations=0.3, paths=1 << 34),
        PDE | {"grid": {"x": 256, "y": 256, "times": 1 << 20}},
    ],
    ids=["long paths", "many tilts", "many steps"],
)
def test_ctrl_c_ends_a_job_whose_smallest_part_is_long(job, cpu_or_cuda):
    timer = threading.Timer(0.5, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        wd.price(job, device=cpu_or_cuda)
