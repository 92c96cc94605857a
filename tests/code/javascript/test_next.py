import pytest

NEXT = {"package.json": '{"dependencies": {"next": "15"}}'}
PAGE = "export default function Page() { return <main>{load()}</main> }"


@pytest.mark.parametrize(
    ("path", "served"),
    [
        ("app/page.tsx", "/"),
        ("src/app/(shop)/blog/[slug]/page.tsx", "/blog/[slug]"),
        ("app/test/page.tsx", "/test"),
        ("app/app/settings/page.tsx", "/app/settings"),
        ("pages/index.js", "/"),
        ("src/pages/posts/[id].tsx", "/posts/[id]"),
        ("pages/api/hello.js", "ANY /api/hello"),
    ],
)
def test_a_file_is_served_by_where_it_lies(read, path, served):
    assert read(NEXT | {path: PAGE}).served == {served: "Page"}


@pytest.mark.parametrize(
    ("path", "dead"),
    [
        ("app/layout.tsx", set()),
        ("pages/_app.tsx", set()),
        ("middleware.js", set()),
        ("app/_drafts/page.tsx", {"Page"}),
        ("app/blog/card.tsx", {"Page"}),
    ],
)
def test_files_that_are_no_pages(read, path, dead):
    reading = read(NEXT | {path: PAGE})
    assert (reading.index.surfaces, reading.dead) == ([], dead)


def test_a_route_handler_serves_the_methods_that_it_exports(read):
    route = """
        export async function GET(request: Request) { return Response.json(await load()) }
        const save = async (request: Request) => store(request)
        export { save as POST }
        function DELETE() { drop() }
    """
    reading = read(NEXT | {"app/api/items/route.ts": route})
    assert reading.served == {"GET /api/items": "GET", "POST /api/items": "save"}
    assert reading.dead == {"DELETE"}


def test_a_page_uses_its_data_hooks_and_what_it_renders(read):
    page = """
        import dynamic from "next/dynamic"
        import { Card, Banner } from "@/components/ui"
        const Chart = dynamic(() => import("../components/chart"))
        export async function getServerSideProps() { return { props: await load() } }
        export default function Home() { return <Card>Banner <Chart />{/* <Banner /> */}</Card> }
    """
    files = {
        "pages/index.tsx": page,
        "components/ui.tsx": "export const Card = () => <p />\nexport const Banner = () => <p />",
        "components/chart.tsx": "export default function Plot() { return <svg /> }",
    }
    assert read(NEXT | files).dead == {"Banner"}
