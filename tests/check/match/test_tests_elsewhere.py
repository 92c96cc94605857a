"""Tests in a file that is named for something else, and tests of an enum's values."""

import pytest


def suite(*titles):
    cases = (f'it("{title}", () => {{ expect(showToast(1)).toBe(1); }});' for title in titles)
    return 'import { showToast } from "../src/toast";\n' + "\n".join(cases)


@pytest.mark.parametrize(
    ("task", "file", "near", "far"),
    [
        (
            "Visual test: night theme keeps large touch targets in tests/visual/night.spec.ts",
            "tests/comfort.spec.ts",
            ["has large touch targets"],
            ["has targets that are large"],
        ),
        (
            "Add tests for headline wrapping and queueing",
            "tests/queue.spec.ts",
            ["keeps its order"],
            None,
        ),
        (
            "Write tests for the splitter (every row of the decision matrix)",
            "tests/engine.spec.ts",
            ["splitter on commas", "splitter on tabs", "splitter on spaces"],
            ["splitter on commas", "joiner on tabs", "joiner on spaces"],
        ),
        (
            "Write tests: tiles have faint borders in tests/depth.spec.ts",
            "tests/tile-styling.spec.ts",
            ["draws borders"],
            ["draws corners"],
        ),
    ],
)
def test_a_sign_of_the_tests_is_enough_not_to_accuse(judged, screen, task, file, near, far):
    screen.write({file: suite(*far)} if far else {"tests/other.spec.ts": suite(*near)})
    assert judged(task).finding == "missing"
    screen.write({file: suite(*near)})
    assert judged(task).finding == "undetermined"


@pytest.mark.parametrize(("topic", "finding"), [("Fee", "delivered"), ("Upgrade", "stub")])
def test_an_enum_is_product_where_the_test_is_named_for_its_values(judged, project, topic, finding):
    path = f"src/test/java/shop/{topic}Test.java"
    project.write(
        {
            "src/main/java/shop/Tier.java": """
                package shop;
                public enum Tier {
                    GOLD(3);
                    private final int fee;
                    Tier(int fee) { this.fee = fee; }
                    public int getFee() { return fee; }
                }
            """,
            path: f"""
                package shop;
                import org.junit.jupiter.api.Test;
                import static org.junit.jupiter.api.Assertions.assertEquals;
                class {topic}Test {{
                    @Test void isThree() {{ assertEquals(3, Tier.GOLD.getFee()); }}
                }}
            """,
        }
    )
    assert judged(f"Write tests in {path}").finding == finding
