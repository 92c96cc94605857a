import pytest
import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_rust
import tree_sitter_typescript
from tree_sitter import Language, Parser

from fidelity.code.risks import find_risks

TOKEN = "ghp_" + "a1B2" * 9

# A statement to a line, after the rule that it breaks, or a dash if it is harmless.
JAVASCRIPT = """
eval | eval(input)
eval | new Function("a", body)
- | eval("1 + 1"); model.eval(x); run("eval(x)") // eval(x)
shell | require("child_process"); exec(`ls ${folder}`)
shell | require("child_process"); cp.execSync("ls " + folder)
- | require("child_process"); exec("ls"); exec(`ls ${ROOT}`); pattern.exec("a" + b)
- | exec(`step ${n}`)
sql | db.query(`SELECT * FROM users WHERE id = ${id}`)
sql | const q = "DELETE FROM users " + "WHERE name = '" + name + "'"
- | db.query(`SELECT * FROM ${table} WHERE id = $${n}`, [id])
- | sql`SELECT * FROM users WHERE id = ${id}`
- | alert(`Select a file from ${folder}`)
html | node.innerHTML = comment
html | node.innerHTML += `<b>${name}</b>`
html | const props = {__html: post.body}
html | node.insertAdjacentHTML("beforeend", row)
- | node.innerHTML = ""; node.innerHTML = `<b>${escapeHtml(name)}</b>`; node.textContent = x
- | node.innerHTML = on ? "<b>on</b>" : "off"; x = {__html: DOMPurify.sanitize(body)}
tls | new Agent({rejectUnauthorized: false})
tls | process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"
- | new Agent({rejectUnauthorized: true})
weak-hash | crypto.createHash("MD5")
- | crypto.createHash("sha256")
weak-cipher | createCipheriv("aes-128-ecb", key, null)
- | createCipheriv("aes-256-gcm", key, iv)
secret | const dbPassword = "hunter2!x"
secret | const key = process.env.JWT_SECRET || "dev-secret"
secret | connect("TOKEN")
- | const t = {password: "Enter your password", token: "auth_token", tokenType: "bearer1"}
- | const apiKey = "your-api-key-123", clientSecret = "client_secret"
"""
GO = """
sql | db.Query(fmt.Sprintf("SELECT * FROM users WHERE name = '%s'", name))
sql | db.Query("SELECT * FROM users WHERE id = " + id)
- | db.Query(fmt.Sprintf("SELECT * FROM %s WHERE id = %d", table, id))
- | db.Query("SELECT * FROM users WHERE name LIKE '%son' AND id = ?", id)
shell | exec.CommandContext(ctx, "/bin/sh", "-c", "ls " + folder)
- | exec.Command("ls", "-c", folder); exec.Command("sh", "-c", "ls")
html | show(template.HTML(body))
tls | c := &tls.Config{InsecureSkipVerify: true}
tls | c.InsecureSkipVerify = true
- | c := &tls.Config{InsecureSkipVerify: false}
weak-hash | md5.Sum(data)
weak-cipher | des.NewCipher(key)
secret | var jwtSecret = []byte("keep-it-quiet")
secret | c := Config{Password: "hunter2!x"}
- | password := os.Getenv("DB_PASSWORD1")
"""
RUST = """
sql | let q = format!("SELECT * FROM users WHERE name = '{name}'");
- | let q = format!("SELECT * FROM {} WHERE id = $1", table);
- | query("UPDATE users SET tags = '{}' WHERE id = $1");
shell | Command::new("sh").arg("-c").arg(line);
shell | Command::new("bash").args(["-c", &line]);
- | Command::new("sh").arg("-c").arg("ls"); Command::new("git").arg("-c").arg(setting);
tls | Client::builder().danger_accept_invalid_certs(true);
- | Client::builder().danger_accept_invalid_certs(false);
weak-hash | md5::compute(data);
secret | let password = "hunter2!x".to_string();
secret | const API_TOKEN: &str = "f00d4242";
"""
JAVA = """
sql | db.execute("SELECT * FROM users WHERE name = '" + name + "'");
sql | db.execute(String.format("UPDATE users SET name = '%s'", name));
- | db.prepare("SELECT * FROM users " + "WHERE name = ? AND kind = " + Kinds.ADMIN);
shell | Runtime.getRuntime().exec("ls " + folder);
shell | new ProcessBuilder("sh", "-c", line);
- | Runtime.getRuntime().exec(words); new ProcessBuilder("ls", "-c", folder);
tls | link.setHostnameVerifier((host, session) -> true);
tls | use(NoopHostnameVerifier.INSTANCE);
tls | new Trust() { public void checkServerTrusted(Chain c) { } };
- | new Trust() { public void checkServerTrusted(Chain c) { verify(c); } };
weak-hash | MessageDigest.getInstance("SHA-1");
weak-cipher | Cipher.getInstance("AES");
- | MessageDigest.getInstance("SHA-256"); Cipher.getInstance("AES/GCM/NoPadding");
deserialization | new ObjectInputStream(stream);
secret | String password = "hunter2!x";
"""
GRAMMARS = {
    "js": ("javascript", tree_sitter_javascript.language, "\n%s", JAVASCRIPT),
    "ts": ("javascript", tree_sitter_typescript.language_typescript, "\n%s", JAVASCRIPT),
    "tsx": ("javascript", tree_sitter_typescript.language_tsx, "\n%s", JAVASCRIPT),
    "go": ("go", tree_sitter_go.language, "package a; func f() {\n%s\n}", GO),
    "rs": ("rust", tree_sitter_rust.language, "fn f() {\n%s\n}", RUST),
    "java": ("java", tree_sitter_java.language, "class A { void f() {\n%s\n} }", JAVA),
}
CASES = [
    (suffix, *line.split(" | ", 1))
    for suffix, (*_, table) in GRAMMARS.items()
    for line in table.strip().split("\n")
]


def risks(suffix, statement):
    language, grammar, frame, _ = GRAMMARS[suffix]
    source = (frame % statement.replace('"TOKEN"', f'"{TOKEN}"')).encode()
    tree = Parser(Language(grammar())).parse(source)
    assert not tree.root_node.has_error
    return find_risks(language, tree, source)


@pytest.mark.parametrize(("suffix", "rule", "statement"), CASES)
def test_rules(suffix, rule, statement):
    found = [(risk.rule, risk.line) for risk in risks(suffix, statement)]
    assert found == ([] if rule == "-" else [(rule, 2)])


def test_a_finding_never_repeats_the_secret():
    (risk,) = risks("js", 'const token = "TOKEN"')
    assert TOKEN not in repr(risk)
