"""What Spring, Jakarta EE and the JDK start or call without any code naming it."""

import re

EAGER_BEANS = frozenset({"Service", "Component", "Repository", "Named"})
"""Spring runs the constructors of these at start-up."""
BEANS = EAGER_BEANS | {"Singleton", "ApplicationScoped", "Stateless"}
"""The methods of these do nothing until something has them injected."""

PLAIN_CLASS = frozenset(
    "Deprecated SuppressWarnings Slf4j Log4j2 Data Getter Setter Builder ToString Value "
    "EqualsAndHashCode AllArgsConstructor NoArgsConstructor RequiredArgsConstructor".split()
)
"""These do not make a bean of a class."""

STARTED_CLASS = re.compile(
    r"\w*(?:Controller|Configuration|Application|ControllerAdvice|Endpoint|Listener)|Enable\w+"
    r"|Aspect|Entity|Document|Table(?:Name)?|RedisHash|Converter|ConfigurationProperties"
    r"|JsonComponent|Web(?:Servlet|Filter|Service)|Path|Provider|GrpcService|DubboService|Route"
    r"|Shell\w+|Dgs\w+|AutoService|Plugin|Mojo|Startup|QuarkusMain|Mixin|Mod|ChangeUnit"
)
STARTED_METHOD = re.compile(
    r"Schedule[ds]?|\w+(?:Listener|Worker|Handler|Activator)|PostConstruct|Bean|XxlJob|Tool|Mcp\w+"
    r"|Subscribe|Incoming|Outgoing|ConsumeEvent|Produces|Recurring|\w+Operation"
)
"""A bean with such a method runs though nothing injects it."""

PLAIN_METHOD = re.compile(
    r"Transactional|Deprecated|SuppressWarnings|SafeVarargs|SneakyThrows|Async|Retryable|Timed"
    r"|Cach(?:eable|eEvict|ePut|ing)|(?:Pre|Post)Authorize|Secured|Nullable|No[nt]Null|Valid"
    r"|Query|Modifying|EntityGraph|Lock|Select|Insert|Update|Delete|Options|Results?|Mappings?"
    r"|VisibleForTesting|Operation"
)
"""These leave it to other code to call the method. Any other annotation may have it called."""

NEEDS_NO_BODY = frozenset({"Pointcut", "CacheEvict", "Caching", "Lookup", "ExceptionHandler"})

CALLED_BY_THE_JDK = frozenset(
    "toString equals hashCode clone finalize compareTo compare close run call iterator "
    "readObject writeObject readResolve writeReplace valueOf fromString premain agentmain".split()
)
ACCESSOR = re.compile(r"(?:get|set|is)([A-Z]\w*)")
"""Serialisers, mappers and templates call these by reflection."""

PASSIVE_BASES = frozenset({"Serializable", "Cloneable", "ServiceImpl", "IService", "Object"})
"""Other projects' types that give a framework no reason to call a bean."""

MIGRATION = re.compile(r"(?:V[\d_]+|R)__\w+")
"""Flyway finds these by their names."""

BEAN_NAME = "$$"
"""Starts the name that a bean is exported under, and that an expression refers to it by."""
