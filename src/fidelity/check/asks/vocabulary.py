"""Words that carry no feature, and words that name a kind of thing."""

from fidelity.code.words import stem_set

FILLER = frozenset(
    stem_set("""
    a an the and or nor but of to in on at by for from with without via per as into onto over under
    is are be been being was were it its this that these those which who when where while if then
    than so not no all any each every both either other such only also can could may must shall
    should will would do does has have had there their them they we you our your up out off etc eg
    ie vs about across after before between during within through against based using use used
    including include includes like e.g new existing current same own more less most one two three
    four five first second again still just now here how what whether instead already yet
    implement implementation create add build write make set setup configure define develop
    provide support enable ensure allow integrate integration update extend enhance improve modify
    change refactor wire connect establish introduce prepare apply handle handling finalize polish
    complete install initialize scaffold port expose show display put get keep need require take
    comprehensive basic core main simple proper appropriate necessary required robust advanced
    initial full custom global common shared general various relevant specific additional overall
    correct correctly properly successfully automatic automatically clear clean friendly modern
    efficient secure consistent detailed minimal optional reusable dedicated standard real actual
    functionality feature capability system logic mechanism operation infrastructure foundation
    framework layer management manage structure code file folder directory application app project
    flow process processing procedure strategy approach solution measure work behavior behaviour
    data information value item option part case scenario way thing step phase task story spec
    requirement todo done note estimated dependencies priority backend frontend level type field
    entry point input pattern library default defer enforce hardening typescript javascript smooth
    npx js ts jsx tsx python rust golang java re pre non semi described
    certain awareness reuse design side definition algorithm rest ship fix rename cleanup box safe
    """)
) - stem_set("task todo note port priority through")

# The same in Spanish, Portuguese, French, German and Vietnamese.
FOREIGN_FILLER = frozenset(
    """
    de del el la los las un una para con por en al que crear implementar agregar escribir
    configurar da dos das em um uma com no na ao os criar adicionar escrever le les des du une et
    pour avec dans créer ajouter implémenter der die den und mit für von im ein eine
    och för av till skapa implementera voor het van een dan untuk dengan buat della di il per
    erstellen implementieren cho và với của các một để theo trong khi tạo viết thêm triển khai
    """.split()
)

# A plan's words for how or why. Code may do all that they say and never spell them.
ABSTRACT = frozenset(
    stem_set("""
    crud optimize performance individual prevent exponential call multi failure injection workflow
    orchestrate combine monorepo aggregation unauthenticated lookup through interaction readable
    throughout networking organize chronological protection declare communication compliant sdk
    production graceful human sequential race condition compatibility remain generic invocation
    easy identification intercept cascade startup centralized unnecessary distinct cross ownership
    constructor singleton submission boundary ux runtime orm sensitive dual delegation manual edge
    feedback visual indicator awareness experience usability quality practice best guideline
    technique principle architecture abstraction resilience reliability scalability stability
    consistency integrity accuracy efficiency maintainability flexibility readability recognition
    resolution representation coordination lifecycle hierarchy taxonomy coverage degradation
    seamless intuitive intelligent smart dynamic interactive flexible configurable customizable
    extensible scalable reliable stable accurate meaningful informative descriptive helpful
    actionable contextual conditional graphical lightweight heavy large small complex major
    multiple several different independent separate unified related associated corresponding
    desired needed possible potential available applicable sufficient immediate instant periodic
    explicit implicit actual entire whole final remaining further extra following below above
    leverage utilize adopt codify expand achieve guarantee maintain preserve reflect respect
    indicate demonstrate determine identify avoid reduce minimize maximize simplify streamline
    consolidate standardize facilitate perform attach insert link hook trigger accept element
    aspect purpose usage concern improvement enhancement customization setting capability
    redesign rework revamp restructure reorganize rewrite construct invoke populate retain surface
    propagate distinguish consider evaluate examine explain illustrate adapt align tune strengthen
    harden unify assemble instantiate incorporate augment promote benefit better smaller
    larger faster cleaner clearer compact professional realistic prominent predefined persistent
    permanent redundant excessive unused expensive rapid fully plain single together once always
    otherwise plus even until since future early old alternative expected chosen certain frequently
    appearance convention observability stakeholder prefer opportunity outcome asynchronous driven
    critical business behave override specify programmatic ready vocabulary sample
    parameter attribute crash guidance pass
    constitution plan exactly mirror native syntax become backward present inherit prerequisite
    proceed restriction runnable tdd placement safety semantic shape silently special regression
    aesthetic premium downtime standalone pure slim thin rich lean inside outside around along
    meet fit serve cover reach emit return raise catch wrap delegate compute produce receive
    locally globally internally later latest previous long short quick fast slow high low very
    much many some own per upon toward beyond among able ability acceptable adequate reasonable
    suitable effective useful important significant essential fundamental primary secondary
    typical usual normal regular natural obvious subtle gentle elegant polished engaging immersive
    automated instrumentation parity harness scope purpose manner method means context ad hoc
    combination condition operation situation circumstance impact effort goal target need issue
    problem fallback enforcement exclusion inclusion specific compatible conform comply honor
    skeleton criteria binary shell partial isolation loop
    brute force deep public ask instance css html http
    match follow remain stay let help aid assist offer give go come turn bring carry hold
    """)
)

ROLES = frozenset(
    stem_set("""
    component page view viewer screen dialog modal form hook context provider store
    service model entity
    schema repository controller handler endpoint route router middleware module class struct
    interface function method helper utility util manager engine client adapter command subcommand
    api ui template layout enum constant protocol exception script tool widget worker validator
    serializer viewset dto usecase impl
    """)
)
# Roles that tell one thing from another: a debt form is not a debt list.
TELLING_ROLES = frozenset(
    stem_set("form dialog modal store middleware layout template serializer worker validator")
)
UI_ROLES = frozenset(
    stem_set("""
    component page screen dialog modal button ui widget dropdown sidebar navbar tooltip toast
    spinner skeleton banner badge frontend
    """)
)
SERVER_ROLES = frozenset(stem_set("endpoint controller middleware viewset serializer backend"))

FRAMEWORKS = frozenset(
    """
    react vue spring django flask express fastapi nestjs
    jpa orm sqlalchemy sqlmodel pydantic mongoose sequelize typeorm
    """.split()
)

# Spelt like identifiers or files, but the names of technologies.
TECHNOLOGIES = frozenset(
    """
    typescript javascript github gitlab fastapi postgresql mysql mariadb mongodb sqlite graphql
    openapi openai oauth oauth2 websocket websockets devops nestjs nextjs nodejs vuejs reactjs
    macos ios ipados iphone ipad youtube linkedin paypal wechat whatsapp pypi npm eslint tanstack
    sqlalchemy sqlmodel dynamodb cloudfront cloudwatch cloudformation indexeddb webassembly webgl
    webrtc grpc opentelemetry tailwindcss postcss daisyui junit mybatis rabbitmq clickhouse
    powershell voiceover chatgpt jsdoc restful saas numpy pytorch tensorflow langchain typeorm
    next.js node.js vue.js react.js nuxt.js express.js nest.js chart.js three.js d3.js day.js
    auth.js nextauth.js video.js pdf.js ethers.js web3.js socket.io asp.net alpine.js tesseract.js
    shadcn shadcn/ui commonjs codecov openspec
    pyjwt pyyaml pymongo pymupdf pypdf typedoc javafx reportlab weasyprint sendgrid scipy
    influxdb timescaledb duckdb chromadb opencv
    javadoc e2e i18n a11y k8s camelcase snake_case pascalcase
    """.split()
)
