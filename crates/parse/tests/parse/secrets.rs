use logvane_parse::secrets::{MASK, mask, mask_field, mask_json};
use proptest::{prelude::*, test_runner::RngSeed};

/// Each secret stands between « and ».
const SECRETS: &str = r#"
jdbc:mysql://db:3306/shop?user=app&password=«hunter2»&useSSL=false
jdbc:sqlserver://db;user=sa;password=«p&ss,w0rd!»;encrypt=true
Driver={ODBC};Uid=sa;Pwd=«hunter2»;
jdbc:oracle:thin:scott/«tiger»@db:1521/orcl
jdbc:postgresql://app:«p@ss/w0rd»@db:5432/shop failed
redis://:«hunter2»@cache:6379 and mongodb://me@corp.example:«12345»@a:1,b:2/db
https://«ghp_0123456789abcdefghij»@git.example/x.git
GET https://maps.example/v1?q=x&key=«AIzaSyA0123456789abcdef»&z=1
wasb://c@a.blob.example/x?sv=2020&sig=«0123456789abcdef%2B»
CREATE TABLE t WITH ('connector' = 'jdbc', 'password' = '«it''s a secret»', 'table-name' = 'x')
'password'='«a»','properties.ssl.key.password'='«b»', 's3.secret-key' = '«c»'
'url' = 'jdbc:mysql://db/x?password=«hunter2»','username'='app'
hints=[[[OPTIONS options:{password=«hunter2», scan.fetch-size=10}]]]
PlainLoginModule required username="app" password="«hun\"ter 2»";
'properties.sasl.jaas.config' = 'ScramLoginModule required username=''app'' password=''«hunter2»'';'
{"jaas":"Module required username=\"app\" password=\"«hunter2»\";"}
{"user":"app","apiKey":"«k-1»","client_secret": "«s 2»","accessToken":"«t»"}
-Djavax.net.ssl.trustStorePassword=«changeit» -Dlogvane.token=«abc» -Xmx1g
Loading configuration property: s3.access-key, «AKIA EXAMPLE»
fs.azure.account.key.shop.blob.core.windows.net: «Zm9v==»
AWS_SECRET_ACCESS_KEY=«wJalr/K7+x» DB_PASS=«x» PassWord : «y»
basic.auth.user.info = «app:hunter2»
run --password «hunter2» --port 1 [--api-key, «k», --x]
Config(user=app, password=«hunter2») and User{token='«t»'}
<password>«hunter2»</password><name>fs.s3a.secret.key</name> <value>«k»</value>
CREATE USER app IDENTIFIED BY '«hunter2»'; ALTER ROLE app PASSWORD '«x»'
Authorization: Basic «YXBwOmh1bnRlcjI=»
headers={Authorization=[Bearer «abc.def»], Accept=[*/*]}
{"Proxy-Authorization":"Bearer «abc»","x-api-key":["«k»"]}
authorization: Digest «username="app", response="6629fae4"»
sent bearer «0123456789abcdefghijklmn» to it
got «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» back
sign in with lv_«0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef» now
the API key: «abc» and access token: «0123456789abcdef»
EnvVar(name=DB_PASSWORD, value=«x», valueFrom=null) [{"key":"s3.secret-key","value":"«x»"}]
OrderedDict([('password', '«x»'), ('user', 'app')]) (password,«x») -password «x» -port 1
dbPassword2=«x» password_prod=«x» pulsar.client.authParams=«token:x» ?next=a%26password%3D«x»%26b%3D1
Cookie: «JSESSIONID=x; theme=dark»
connecting with password: «letmein» to the database
连接失败，密码：«hunter2»，请重试
"#;

const HARMLESS: &str = r#"
Access denied for user 'app'@'10.0.0.1' (using password: YES)
FATAL: password authentication failed for user "app"
ssl.key.password = null, sasl.jaas.config = [hidden], password=****** secret=${SECRET}
Unrecognized token 'abc': was expecting; Unexpected token: SomethingVeryLongHere; token: 12
Resolved ResourceManager with fencing token 00000000000000000000000000000000 fencingToken=1a2b
security.delegation.tokens.enabled: 1, sasl.oauthbearer.token.endpoint.url=https://id:8443/t
pekko.tcp://flink@host:6123/user/rpc/taskmanager_0 http://[::1]:80/a@b hdfs://a:8020,b:8020/x@y
http://host:8081/users/me@corp.example abfs://a-container-with-a-long-name@account/x
	at com.shop.Token.getPassword(Token.java:12)
partition_key=42 primary.key: id key=user-1 ?key=42 pass=3 passed: 10 bypass=on
PWD=/opt/flink password= user=app if (password == other)
payment authorization: approved
Could not refresh token: java.net.SocketTimeoutException: Read timed out
Failed to decrypt password: javax.crypto.BadPaddingException: Given final block
Error loading credentials: /etc/gcp/key.json (No such file); Cannot read secret: db-secret not found
ExpiredToken: The security token has expired; Encountered token: "FROM"; Current token: START_OBJECT
ON a.token = b.token, where=[(token = token0)], |-- password: STRING, 'aws.credentials' = 'AUTO'
INSERT INTO users (password, email) VALUES (?, ?); cookie: chocolate
"#;

fn with(line: &str, mark: impl Fn(&str) -> String) -> String {
    line.split(['«', '»'])
        .enumerate()
        .map(|(at, part)| if at % 2 == 1 { mark(part) } else { part.into() })
        .collect()
}

#[test]
fn only_the_value_of_a_secret_goes() {
    let mut wrong = Vec::new();
    for line in SECRETS.lines().chain(HARMLESS.lines()) {
        let (plain, masked) = (with(line, str::to_owned), with(line, |_| MASK.into()));
        let found = [mask(&plain).into_owned(), mask(&masked).into_owned()];
        wrong.extend(found.into_iter().filter(|found| *found != masked));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_secret_can_reach_over_lines() {
    let key = |body: &str| {
        format!("read\n-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----\ndone")
    };
    let next_line =
        |value: &str| format!("'password' =\n  '{value}'\n- name: DB_PASSWORD\n  value: {value}\n");
    assert_eq!(mask(&next_line("x")), next_line(MASK));
    assert_eq!(mask(&key("MIIE\nowIB")), key(MASK));
}

#[test]
fn a_secret_is_found_wherever_it_lies_in_a_long_text() {
    for before in (16 << 10) - 20..(16 << 10) + 3 {
        let padding = " ".repeat(before);
        assert_eq!(
            mask(&format!("{padding}Authorization: Basic x")),
            format!("{padding}Authorization: Basic {MASK}")
        );
    }
}

#[test]
fn fields_and_json_are_masked_by_the_same_rules() {
    assert_eq!(mask_field("db.password", "two words"), MASK);
    assert_eq!(mask_field("Authorization", "Bearer x"), "Bearer ******");
    assert_eq!(mask_field("url", "x://a:b@c"), "x://a:******@c");
    assert_eq!(mask_field("partition_key", "42"), "42");
    assert_eq!(mask_json(br#"{"a":["x\npassword=\"y\""]}"#).unwrap(), br#"{"a":["x\npassword=\"******\""]}"#);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_text_makes_it_panic(text in r#"(password|token|://|@|:|=|'|"|\\| |,|\n|é|密码|：|eyJ|\.|a|1|<|>|/|--|Authorization|Basic|\[|\]|-----|BEGIN |PRIVATE KEY|jdbc:oracle:|identified by|\(|\)|name|value|%3D|%26|cookie){0,14}"#) {
        let masked = mask(&text);
        prop_assert!(masked == text || masked.contains(MASK));
    }
}
