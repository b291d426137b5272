"""The names by which PHP code shows that it needs an extension, as patterns for lower case.

They are narrow, since a port that has lost a function of its own, such as `image_url`, is at fault.
"""

from typing import NamedTuple


class Extension(NamedTuple):
    """What one extension defines."""

    functions: str = ""
    classes: str = ""
    constants: str = ""
    gone_from: int | None = None
    """The major version that dropped it. Code that still needs it there is at fault, unless it says that it does."""


_GD = (
    r"gd_info|image(?:create|copy|color|fill|ttf|ft|font|string|char|set|palette|crop|affine|antialias|alphablending"
    r"|savealpha|truecolor|istruecolor|interlace|gammacorrect|layereffect|convolution|filter|flip|rotate|scale)[a-z0-9]*"
    r"|image(?:png|jpeg|gif|wbmp|webp|bmp|destroy|sx|sy|line|dashedline|rectangle|ellipse|arc|polygon|types|loadfont)"
)
_CURL = r"curl_(?:init|exec|close|setopt\w*|getinfo|errno|error|version|reset|(?:un)?escape|file_create|multi_\w+)"
_INTL_CLASSES = r"numberformatter|intl[a-z]+|normalizer|collator|transliterator|messageformatter|locale|resourcebundle"
_FTP = r"ftp_(?:connect|ssl_connect|login|f?put|f?get|close|pasv|chdir|mkdir|nlist|rawlist|delete|rename|size)"
_XML = r"xml_(?:parser_\w+|parse|parse_into_struct|set_\w+_handler|set_object|error_string)|utf8_(?:en|de)code"

EXTENSIONS = {
    "apcu": Extension(r"apcu_\w+", "apcuiterator"),
    "bcmath": Extension(r"bc(?:add|sub|mul|div|comp|mod|pow|powmod|sqrt|scale)"),
    "bz2": Extension(r"bz(?:open|read|write|close|compress|decompress)"),
    "calendar": Extension(
        r"cal_(?:days_in_month|to_jd|from_jd|info)|easter_(?:date|days)|(?:gregorian|julian|jewish|french|unix)tojd"
        r"|jdto(?:gregorian|julian|jewish|french|unix)|jddayofweek|jdmonthname",
        constants=r"cal_(?:gregorian|julian|jewish|french)",
    ),
    "ctype": Extension(r"ctype_(?:alnum|alpha|cntrl|digit|graph|lower|print|punct|space|upper|xdigit)"),
    "curl": Extension(_CURL, "curlfile", r"curl(?:opt|info)_\w+"),
    "dom": Extension("dom_import_simplexml", r"dom(?:document|xpath|element|node|text|implementation)"),
    "exif": Extension(r"exif_(?:read_data|imagetype|thumbnail|tagname)"),
    "fileinfo": Extension(r"finfo_(?:open|file|buffer|close)|mime_content_type", "finfo", r"fileinfo_mime\w*"),
    "ftp": Extension(_FTP),
    "gd": Extension(_GD),
    "gettext": Extension(r"(?:d|dc)?n?gettext|(?:bind)?textdomain|bind_textdomain_codeset"),
    "gmp": Extension(r"gmp_\w+"),
    "iconv": Extension(r"iconv(?:_str\w+|_substr|_mime_\w+|_[gs]et_encoding)?"),
    "imagick": Extension(classes=r"imagick(?:draw|pixel)?"),
    "imap": Extension(r"imap_(?:open|8bit|qprint|utf[78]\w*|mime_header_decode|rfc822_\w+)"),
    "intl": Extension(
        r"(?:grapheme|numfmt|datefmt|collator|normalizer|transliterator|msgfmt)_\w+|idn_to_\w+", _INTL_CLASSES
    ),
    "ldap": Extension(r"ldap_(?:connect|bind|search|escape|set_option|explode_dn)", constants=r"ldap_opt_\w+"),
    "mbstring": Extension(r"mb_\w+", constants=r"mb_case_\w+"),
    "mcrypt": Extension(r"mcrypt_\w+|mdecrypt_generic", constants=r"mcrypt_\w+", gone_from=7),
    "memcached": Extension(classes="memcached"),
    "mysql": Extension(r"mysql_\w+", gone_from=7),
    "mysqli": Extension(r"mysqli_\w+", r"mysqli(?:_stmt|_result|_driver)?", r"mysqli_\w+"),
    "openssl": Extension(r"openssl_\w+", constants=r"openssl_\w+"),
    "pcntl": Extension(r"pcntl_\w+"),
    "pgsql": Extension(r"pg_\w+", constants=r"pgsql_\w+"),
    "posix": Extension(r"posix_\w+"),
    "redis": Extension(classes="redis"),
    "simplexml": Extension(r"simplexml_(?:load_\w+|import_dom)", r"simplexml(?:element|iterator)"),
    "soap": Extension("is_soap_fault", r"soap(?:client|server|fault|header|param|var)"),
    "sockets": Extension(r"socket_(?:create\w*|connect|bind|listen)"),
    "sodium": Extension(r"sodium_\w+", constants=r"sodium_\w+"),
    "sqlite3": Extension(classes="sqlite3"),
    "tidy": Extension(r"tidy_(?:parse|repair)_(?:string|file)", "tidy"),
    "xml": Extension(_XML),
    "xmlreader": Extension(classes="xmlreader"),
    "xmlrpc": Extension(r"xmlrpc_(?:(?:en|de)code(?:_request)?|server_create)", gone_from=8),
    "xmlwriter": Extension(r"xmlwriter_\w+", "xmlwriter"),
    "xsl": Extension(classes="xsltprocessor"),
    "yaml": Extension(r"yaml_(?:parse|emit)(?:_file)?"),
    "zip": Extension(r"zip_(?:open|read|close|entry_\w+)", "ziparchive"),
    "zlib": Extension(r"gz(?:open|file|compress|uncompress|deflate|inflate|encode|decode)|zlib_(?:en|de)code"),
}
