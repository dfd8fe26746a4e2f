"""Columns of network addresses and other values from software."""

from __future__ import annotations

from simon.training.synthetic import vocabulary
from simon.training.synthetic.generators.identifiers import sample_serial_numbers
from simon.training.synthetic.random_source import RandomSource, format_rows
from simon.training.synthetic.registry import (
    CARDINALITY_LABELS,
    HeaderNoise,
    SyntheticColumn,
    register_generator,
)

# fmt: off
_PATHS = (
    "", "", "/", "/{a}", "/{a}/{b}", "/{a}/{n}", "/{a}-{b}-{n}.html", "/{a}.php?id={n}",
    "/{year}/{month:02}/{a}-{b}", "/images/{hex}.jpg", "/{a}/{hex}", "/wiki/{a}_{b}",
    "/{a}/{n}.pdf", "/search?q={a}&page={month}", "/{a}/{year}-{month:02}-{month:02}/{b}",
)
_HOSTNAMES = {
    "{domain}": 6, "{service}.{domain}": 4, "{service}{n:02}.{site}": 2,
    "{service}-{stage}-{n:02}": 2,
    "{service}-{n}.{stage}.{site}": 1.5, "{service}{n:02}": 1, "DESKTOP-{code}": 1,
    "{stage}-{service}{n}.corp.local": 1, "ip-10-0-{n}-{n}.ec2.internal": 0.5,
}
_SERVICES = ("www", "mail", "api", "cdn", "web", "db", "app", "srv", "dc", "ns", "vpn", "node",
             "login", "static", "proxy", "sql", "smtp", "worker", "win10", "fw")
_CODE_WORDS = ("server", "client", "util", "core", "http", "api", "auth", "db", "io", "net", "app",
               "config", "handler", "manager", "service", "exception", "src", "lib", "data", "test")
_ROOT_DIRECTORIES = {
    "": 10, "/": 1, "./": 0.5, "/var/log/": 0.5, "/usr/bin/": 0.5, "/home/user/": 1, "/data/": 1,
    "C:\\Windows\\System32\\": 1, "C:\\Users\\admin\\": 1, "C:\\Program Files\\": 0.5, "D:\\": 0.5,
    "\\\\fs01\\share\\": 0.3,
}
_EXTENSIONS = ("jpg", "png", "wav", "csv", "txt", "pdf", "mp4", "json", "tif", "JPG", "xml", "exe",
               "dll", "py", "docx", "xlsx", "log", "zip", "tar.gz", "js", "html", "dat", "sh")
_VERSIONS = {
    "{major}.{minor}.{patch}": 9, "v{major}.{minor}.{patch}": 2, "v{major}.{minor}": 1,
    "{major}.{minor}": 2.5, "{major}.{minor}.{patch}{tag}": 2, "{major}.{minor}.{build}": 1,
    "{major}.{minor}.{build}.{patch}": 1.5, "{major}.{minor}.{patch}.{build}": 1,
    "{major}.{minor}.{patch} (build {build})": 0.3,
}
# fmt: on


def sample_domains(rng: RandomSource, count: int) -> list[str]:
    suffixes = ("com", "com", "com", "org", "net", "edu", "gov", "io", "co.uk", rng.country.lower())
    return format_rows(
        rng.choose("{a}.{end}", "{a}{b}.{end}", "{b}-{a}.{end}", "{b}.{a}.{end}"),
        a=lambda: rng.choose_many(
            vocabulary.get_slugs(rng.locale, rng.choose("last", "word")), count
        ),
        b=lambda: rng.choose_many(vocabulary.get_slugs(rng.locale, "word"), count),
        end=lambda: rng.choose_many(rng.choose_distinct(suffixes, rng.choose(1, 9)), count),
    )


@register_generator("uri", 1.6, headers="uri")
def generate_uri(rng: RandomSource, row_count: int) -> SyntheticColumn:
    words = vocabulary.get_slugs(rng.locale, "word")
    path = rng.choice(_PATHS)
    scheme = rng.choose_weighted(
        {"https://": 7, "http://": 4, "https://www.": 5, "http://www.": 4, "www.": 2, "": 2}
    )
    if not path and not scheme:
        scheme = "https://"
    if path and rng.bernoulli(0.04):
        scheme = rng.choose("ftp://", "s3://")

    def sample_values(count: int) -> list[str]:
        hosts = sample_domains(rng, rng.choose(1, 1, 5, count) if len(path) > 1 else count)
        return format_rows(
            scheme + "{host}" + path,
            host=lambda: rng.choose_many(hosts, count),
            a=lambda: rng.choose_many(rng.choose_distinct(words, rng.choose(1, 8, 500)), count),
            b=lambda: rng.choose_many(words, count),
            n=lambda: rng.randints(1, rng.log_randint(10**4, 10**9), count),
            hex=lambda: rng.fill_mask("^" * rng.choose(8, 16, 32), count),
            year=lambda: rng.randints(2005, 2026, count),
            month=lambda: rng.randints(1, 12, count),
        )

    return SyntheticColumn(rng.build_column(sample_values, row_count, 0.7))


@register_generator("ip_address", 1.4, headers="ip")
def generate_ip_address(rng: RandomSource, row_count: int) -> SyntheticColumn:
    def sample_ipv4(count: int) -> list[str]:
        network = f"{rng.randint(1, 223)}.{rng.randint(0, 255)}"
        start = rng.choose("{a}.{b}", "{a}.{b}", network, "192.168", "10.{b}")
        third = rng.choose("{c}", "{c}", str(rng.randint(0, 255)))
        suffix = rng.choose_weighted({"": 20, "/24": 1, ":8080": 0.5})
        octets = {name: lambda: rng.randints(1, 254, count) for name in "abcd"}
        return format_rows(f"{start}.{third}.{{d}}{suffix}", **octets)

    def sample_ipv6(count: int) -> list[str]:
        full = ":".join(["^^^^"] * 8)
        mask = rng.choose(
            full, "2001:^^^:^^^^::^^^", "fe80::" + full[:19], "2a0#:^^^^:" + full[:24] + ":^"
        )
        return rng.fill_mask(mask, count)

    cells = rng.build_column(sample_ipv4 if rng.bernoulli(0.78) else sample_ipv6, row_count, 0.6)
    return SyntheticColumn(cells)


@register_generator(
    "mac_address",
    0.6,
    headers="""en:mac|mac address|mac addr|bssid|src mac|dst mac|~ mac|hw addr|
    physical address|ethernet address es:dirección mac fr:adresse mac de:mac adresse
    pt:endereço mac ru:mac адрес zh:mac地址|物理地址 ja:macアドレス""",
)
def generate_mac_address(rng: RandomSource, row_count: int) -> SyntheticColumn:
    masks = {":".join(["^^"] * 6): 12, "-".join(["^^"] * 6): 4, "^^^^.^^^^.^^^^": 2, "^" * 12: 1}
    mask = rng.choose_weighted(masks)
    half = len(mask) // 2
    vendors = rng.fill_mask(mask[:half], rng.choose(1, 4, row_count))

    def sample_values(count: int) -> list[str]:
        devices = rng.fill_mask(mask[half:], count)
        return list(map(str.__add__, rng.choose_many(vendors, count), devices))

    cells = list(
        map(rng.choose(str.upper, str.lower), rng.build_column(sample_values, row_count, 0.7))
    )
    header_noise = HeaderNoise.NONE if len(mask) == 12 else HeaderNoise.HIGH
    return SyntheticColumn(cells, header_noise=header_noise)


@register_generator(
    "hostname",
    1.3,
    headers="""en:hostname|host|domain|server|fqdn|computer name|domain name|dest host|
    host name|machine|device name|dns name|node|query|sni|email domain es:dominio|servidor|
    nombre de equipo fr:domaine|nom d'hôte|serveur de:hostname|domain|rechnername pt:domínio|
    servidor it:dominio nl:domeinnaam ru:домен|хост zh:域名|主机名 ja:ホスト名|ドメイン""",
)
def generate_hostname(rng: RandomSource, row_count: int) -> SyntheticColumn:
    template = rng.choose_weighted(_HOSTNAMES)

    def sample_values(count: int) -> list[str]:
        return format_rows(
            template,
            domain=lambda: sample_domains(rng, count),
            site=lambda: sample_domains(rng, 1) * count,
            service=lambda: rng.choose_many(_SERVICES, count),
            stage=lambda: rng.choose_many(("prod", "dev", "stg", "test", "eu", "us-east"), count),
            n=lambda: rng.randints(1, rng.choose(9, 40, 250), count),
            code=lambda: rng.fill_mask("*******", count),
        )

    header_noise = HeaderNoise.HIGH if "." in template or "domain" in template else HeaderNoise.LOW
    return SyntheticColumn(
        rng.build_column(sample_values, row_count, 0.4), header_noise=header_noise
    )


@register_generator(
    "categorical",
    1.1,
    headers="""en:logger|class|component|module|event type|source|package|exception|metric|
    action|permission|logger name|class name|key|operation|namespace|method|provider name|
    app id es:clase|módulo fr:classe|module de:klasse|modul zh:类名|模块 ja:クラス名""",
)
def generate_dotted_names(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Logger, class, package and metric names, which resemble host names."""
    words = rng.choose_distinct(vocabulary.get_slugs("en_US", "word"), 25) + list(_CODE_WORDS)
    roots = rng.choose(
        ("org.apache.", "org.apache.hadoop.", "org.springframework."), ("com.", "com.android.",
        "com.google.", "net.", "io."), ("java.lang.", "java.io.", "java.util."), ("System.",
        "Microsoft."), ("",), ("",), (rng.choice(words) + ".",),
    )  # fmt: skip
    count = rng.log_randint(2, max(2, min(200, row_count // 2)))
    packages = vocabulary.join_samples(rng, words, rng.randints(1, rng.randint(1, 3), count), ".")
    if rng.bernoulli(0.55):
        leaves = vocabulary.join_samples(
            rng, list(map(str.title, words)), rng.randints(1, 3, count), ""
        )
    else:
        leaves = vocabulary.join_samples(rng, words, rng.randints(1, 2, count), "_")
    levels = [f"{rng.choice(roots)}{package}.{leaf}" for package, leaf in zip(packages, leaves)]
    return SyntheticColumn(
        rng.repeat_levels(levels, row_count),
        header_noise=HeaderNoise.MEDIUM,
        unknown_labels=("text",),
    )


@register_generator(
    "hash",
    1.1,
    headers="""en:hash|md5|sha256|sha1|checksum|commit|digest|fingerprint|~ hash|etag|
    file hash|password hash|commit sha|tx hash|signature es:hash|huella fr:empreinte|hash
    de:prüfsumme|hash ru:хеш zh:哈希值 ja:ハッシュ値""",
)
def generate_hash(rng: RandomSource, row_count: int) -> SyntheticColumn:
    length = rng.choose_weighted({32: 8, 40: 5, 64: 7, 128: 0.6, 56: 0.2, 96: 0.2, 7: 0.5, 8: 0.5})
    mask = rng.choose_weighted({"": 20, "0x": 1, "sha256:": length == 64}) + "^" * length
    cells = rng.build_column(lambda count: rng.fill_mask(mask, count), row_count, 0.7)
    cells = list(map(str.upper, cells)) if mask[0] == "^" and rng.bernoulli(0.15) else cells
    return SyntheticColumn(cells, header_noise=HeaderNoise.HIGH if length > 8 else HeaderNoise.NONE)


@register_generator("file_path", 1.4, headers="file")
def generate_file_path(rng: RandomSource, row_count: int) -> SyntheticColumn:
    words = vocabulary.get_slugs(rng.locale, "word")
    root = rng.choose_weighted(_ROOT_DIRECTORIES)
    separator = "\\" if "\\" in root else "/"
    max_depth = rng.choose(0, 1, 3) if root else rng.choose(0, 0, 0, 1, 3)
    stem = rng.choose(
        "{n}",
        "{n:05}",
        "IMG_{n:04}",
        "{word}_{n}",
        "{hex}",
        "{word}",
        "{word}",
        "{word}-{other}",
        "{word} {other} ({n})",
        rng.choice(words) + "{n}",
    )
    is_directory = bool(root) and rng.bernoulli(0.12)
    extensions = rng.choose_distinct(_EXTENSIONS, rng.choose(1, 1, 3, 12))

    def sample_values(count: int) -> list[str]:
        directories = [
            word + separator for word in rng.choose_distinct([*words[::40], *_CODE_WORDS], 12)
        ]
        return format_rows(
            root + "{directory}" + ("{word}" if is_directory else stem + ".{extension}"),
            directory=lambda: vocabulary.join_samples(
                rng, directories, rng.randints(min(1, max_depth), max_depth, count), ""
            ),
            n=lambda: sample_serial_numbers(rng, count, rng.log_randint(1, 9999) - 1),
            word=lambda: rng.choose_many(words, count),
            other=lambda: rng.choose_many(words, count),
            hex=lambda: rng.fill_mask("^" * rng.choose(8, 16, 32), count),
            extension=lambda: rng.choose_many(extensions, count),
        )

    return SyntheticColumn(rng.build_column(sample_values, row_count, 0.7))


@register_generator(
    "mime_type",
    0.5,
    headers="""en:mime type|content type|media type|format|mimetype|file type|type|accept|
    encoding format es:tipo mime|formato fr:type mime|format de:medientyp|format zh:文件类型
    ja:ファイル形式""",
)
def generate_mime_type(rng: RandomSource, row_count: int) -> SyntheticColumn:
    types = rng.choose(
        vocabulary.get_entries("mime_type"), vocabulary.get_faker_values("en_US", "mime_type")
    )
    cells = rng.repeat_levels(rng.choose_distinct(types, rng.log_randint(2, 30)), row_count)
    return SyntheticColumn(cells, unknown_labels=("categorical",))


@register_generator(
    "user_agent",
    0.5,
    headers="""en:user agent|ua|http user agent|browser|client|agent|useragent string|
    cs user agent|request client application es:agente de usuario|navegador fr:navigateur
    de:user agent|browser zh:用户代理|浏览器 ja:ユーザーエージェント""",
)
def generate_user_agent(rng: RandomSource, row_count: int) -> SyntheticColumn:
    masks = vocabulary.get_entries("user_agent")
    agents = [
        agent for mask in masks[: rng.choose(6, len(masks))] for agent in rng.fill_mask(mask, 20)
    ]
    if rng.bernoulli(0.3):
        agents = vocabulary.get_faker_values("en_GB", "user_agent")
    return SyntheticColumn(rng.sample_column(agents, row_count), unknown_labels=CARDINALITY_LABELS)


@register_generator("version", 1.1, headers="version")
def generate_version(rng: RandomSource, row_count: int) -> SyntheticColumn:
    template = rng.choose_weighted(_VERSIONS)

    def sample_values(count: int) -> list[str]:
        return format_rows(
            template,
            major=lambda: rng.choose_many(
                rng.randints(0, rng.log_randint(2, 120), rng.choose(1, 3, 8)), count
            ),
            minor=lambda: rng.randints(0, rng.log_randint(4, 20), count),
            patch=lambda: rng.randints(0, rng.log_randint(3, 30), count),
            build=lambda: rng.randints(100, 60000, count),
            tag=lambda: rng.choose_many(
                ("", "", "", "-beta", "-rc1", "-alpha.2", "-SNAPSHOT", ".dev0", "-1ubuntu2"), count
            ),
        )

    cells = rng.build_column(sample_values, row_count, 0.2)
    header_noise = HeaderNoise.NONE if template == "{major}.{minor}" else HeaderNoise.MEDIUM
    return SyntheticColumn(
        cells, header_noise=header_noise, unknown_labels=("categorical", "ordinal")
    )


@register_generator("color", 1.1, headers="color")
def generate_color(rng: RandomSource, row_count: int) -> SyntheticColumn:
    names = vocabulary.get_entries("color", rng.language)
    count = rng.log_randint(5, 300)
    channels = vocabulary.join_samples(
        rng, list(map(str, range(256))), [3] * count, rng.choose(",", ", ")
    )
    values, header_noise = rng.choose(
        *[(names, HeaderNoise.MEDIUM)] * 4,
        (vocabulary.get_faker_values(rng.locale, "color_name"), HeaderNoise.MEDIUM),
        (
            names + vocabulary.join_samples(rng, names, [2] * 12, rng.choose("/", "-", " ")),
            HeaderNoise.MEDIUM,
        ),
        *[(["#" + code for code in rng.fill_mask("^" * 6, count)], HeaderNoise.HIGH)] * 2,
        ([f"rgb({triple})" for triple in channels], HeaderNoise.HIGH),
        rng.choose(
            (rng.fill_mask("^" * 6, count), HeaderNoise.NONE),
            (["BLK", "WHI", "GRY", "SIL", "BLU", "RED", "GRN", "TAN"], HeaderNoise.NONE),
        ),
    )
    cells = rng.sample_column(values, row_count, 0.15)
    return SyntheticColumn(
        cells,
        header_noise=header_noise if len(set(cells)) > 2 else HeaderNoise.NONE,
        unknown_labels=CARDINALITY_LABELS,
    )
