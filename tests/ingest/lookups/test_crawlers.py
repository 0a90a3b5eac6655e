import crawleruseragents
import pyarrow as pa
import pytest

from botsieve.ingest.lookups.crawlers import CATEGORIES, declared_crawlers, name_crawlers


def android(model, tail=""):
    return (
        f"Mozilla/5.0 (Linux; Android 15; {model}) AppleWebKit/537.36 (KHTML, like Gecko) "
        f"Chrome/140.0.0.0 Mobile Safari/537.36 {tail}"
    )


def declared(agent, own=()):
    [row] = declared_crawlers(pa.array([agent]), own).to_pylist()
    return row["crawler"], row["category"]


@pytest.mark.parametrize(
    ("agent", "name", "category"),
    [
        ("Mozilla/5.0 (compatible; bingbot/2.0)", "bingbot", "search"),
        ("Mozilla/5.0 (compatible; GPTBot/1.2)", "GPTBot", "ai"),
        ("Mozilla/5.0 (compatible; AhrefsBot/7.0)", "AhrefsBot", "seo"),
        ("jetmon/1.0 (Jetpack Site Uptime Monitor)", "jetmon", "monitoring"),
        ("WhatsApp/2.23.20.0 A", "WhatsApp", "preview"),
        ("Feedbin - 4 subscribers", "Feedbin", "feeds"),
        ("python-requests/2.32.0", "python-requests", "tools"),
        ("Mine/Nutch-1.9", "Nutch-1", "tools"),
        (android("Pixel 9", "(compatible; Googlebot/2.1)"), "Googlebot", "search"),
        (
            android("CPH2609 Build/AP3A.240617.008", "Chrome-Lighthouse"),
            "Chrome-Lighthouse",
            "monitoring",
        ),
        (android("Pixel 9", "PTST/250101"), "PTST", "monitoring"),
        ("okhttp/4.12.0 AhrefsBot/7.0", "AhrefsBot", "seo"),
    ],
)
def test_a_crawler_has_its_name_and_category(agent, name, category):
    assert declared(agent) == (name, category)


@pytest.mark.parametrize(
    "agent",
    [
        android("CPH2609 Build/AP3A.240617.008; wv"),
        android("HTC Butterfly"),
        android("ViewSonic V500"),
        android("CUBOT X30", "Viber/27.4.0.0"),
        android("Pixel 9", "SogouMSE,SogouMobileBrowser/6.1"),
        "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) Mobile/22F76 MetaIAB Facebook",
        "Mozilla/5.0 (Macintosh) Notion/4.2.0 Chrome/128.0.0.0 Electron/32.1.2 Safari/537.36",
        "okhttp/4.12.0",
        "Apache-HttpClient/UNAVAILABLE (java 1.4)",
        "Amazon CloudFront",
    ],
)
def test_a_person_whom_the_list_matches_is_no_crawler(agent):
    assert crawleruseragents.is_crawler(agent)
    assert declared(agent) == (None, None)


def test_nearly_all_the_lists_own_examples_are_still_crawlers_with_a_category():
    listed = crawleruseragents.CRAWLER_USER_AGENTS_DATA
    examples = pa.array(sorted({agent for entry in listed for agent in entry["instances"]}))
    assert name_crawlers(examples).null_count < len(examples) / 100
    found = set(declared_crawlers(examples)["category"].drop_null().to_pylist())
    assert found == CATEGORIES.keys() - {"own"}


def test_the_sites_own_programs_keep_a_listed_name_or_take_the_words_that_found_them():
    own = ["shop.example", "Kube-Probe/"]
    assert declared("WordPress/6.7; https://shop.example", own) == ("WordPress", "own")
    assert declared("WordPress/6.7; https://other.example", own) == ("WordPress", "tools")
    assert declared("kube-probe/1.31", own) == ("Kube-Probe", "own")
