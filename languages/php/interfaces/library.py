"""The PHP in which functions, classes and constants first appear, by their names in lower case."""

from modernize.languages.php.syntax.features import LATE_5, PHP_7, PHP_8

_OF_LATE_5 = """
    dateinterval dateperiod datetimeimmutable datetime::createfromformat date_diff lcfirst str_getcsv array_replace
    array_column hex2bin boolval password_hash password_verify http_response_code json_last_error yield
    array_replace_recursive class_alias class_uses trait_exists get_called_class forward_static_call
    forward_static_call_array gc_collect_cycles gc_enable gc_disable gc_enabled gethostname header_remove
    header_register_callback json_last_error_msg parse_ini_string preg_filter quoted_printable_encode
    stream_context_set_default stream_resolve_include_path stream_supports_lock stream_set_chunk_size
    stream_set_read_buffer realpath_cache_size session_status session_register_shutdown session_abort session_reset
    getimagesizefromstring password_get_info password_needs_rehash hash_equals hash_pbkdf2 hash_copy zlib_encode
    zlib_decode gzdecode mb_encoding_aliases mb_ereg_replace_callback openssl_encrypt openssl_decrypt openssl_digest
    openssl_random_pseudo_bytes openssl_cipher_iv_length openssl_pbkdf2 curl_reset curl_escape curl_file_create
    date_add date_sub date_create_from_format date_create_immutable date_parse_from_format date_get_last_errors
    date_timestamp_get date_timestamp_set date_interval_create_from_date_string date_interval_format
    timezone_location_get timezone_version_get datetime::getlasterrors finfo finfo_open
    splfixedarray splstack splqueue spldoublylinkedlist splheap splminheap splmaxheap splpriorityqueue
    filesystemiterator globiterator multipleiterator callbackfilteriterator recursivecallbackfilteriterator
    recursivetreeiterator jsonserializable sessionhandler sessionhandlerinterface sqlite3 curlfile
"""
"""`yield` is among them, since PHP 5.2 reads `yield($a)` as a call."""
_CONSTANTS_OF_LATE_5 = """
    json_hex_tag json_hex_amp json_hex_apos json_hex_quot json_force_object json_numeric_check json_pretty_print
    json_unescaped_slashes json_unescaped_unicode json_bigint_as_string json_preserve_zero_fraction json_error_none
    php_round_half_up php_round_half_down php_round_half_even php_round_half_odd
    ent_ignore ent_substitute ent_disallowed ent_html401 ent_html5 ent_xhtml ent_xml1 sort_natural sort_flag_case
    array_filter_use_key array_filter_use_both php_query_rfc1738 php_query_rfc3986 ini_scanner_raw ini_scanner_typed
    password_default password_bcrypt
"""
_CONSTANTS_OF_7 = "php_int_min php_float_epsilon php_float_max php_float_min php_os_family json_throw_on_error"
_OF_7 = """
    intdiv random_int random_bytes error_clear_last preg_replace_callback_array is_iterable is_countable spl_object_id
    array_key_first array_key_last hrtime mb_str_split mb_chr mb_ord mb_scrub hash_hkdf session_create_id
    typeerror argumentcounterror arithmeticerror divisionbyzeroerror jsonexception weakreference closure::fromcallable
"""
_OF_8 = r"""
    str_contains str_starts_with str_ends_with fdiv get_debug_type get_resource_id preg_last_error_msg array_is_list
    enum_exists fsync fdatasync ini_parse_quantity memory_reset_peak_usage mysqli_execute_query mysqli_fetch_column
    curl_upkeep openssl_cipher_key_length libxml_get_external_entity_loader
    stringable valueerror unhandledmatcherror weakmap phptoken unitenum backedenum fiber fibererror
    reflectionenum reflectionattribute reflectionuniontype reflectionintersectiontype reflectionfiber
    sensitiveparametervalue curlstringfile intldatepatterngenerator domparentnode domchildnode
    datetime::createfrominterface datetimeimmutable::createfrominterface
    random\randomizer random\engine random\randomexception random\engine\mt19937 random\engine\secure
    random\engine\xoshiro256starstar random\engine\pcgoneseq128xslrr64
"""
_NAMES = {LATE_5: _OF_LATE_5 + _CONSTANTS_OF_LATE_5, PHP_7: _OF_7 + _CONSTANTS_OF_7, PHP_8: _OF_8}

LIBRARY_SINCE = {name: version for version, names in _NAMES.items() for name in names.split()}
LATER_ARGUMENTS = {
    **dict.fromkeys(("json_encode", "nl2br"), (2, LATE_5)),
    **dict.fromkeys(("round", "strstr", "stristr", "json_decode", "array_filter", "is_a"), (3, LATE_5)),
    "http_build_query": (4, LATE_5),
    "fgetcsv": (5, LATE_5),
    "dirname": (2, PHP_7),
    "unserialize": (2, PHP_7),
}
"""How many arguments no earlier PHP takes."""
CONSTANTS_OF_8 = {
    "filter_validate_bool", "filter_flag_global_range", "date_iso8601_expanded", "imagetype_avif", "img_avif",
    "t_attribute", "t_match", "t_nullsafe_object_operator", "t_name_qualified", "t_name_fully_qualified",
    "t_name_relative", "t_enum", "t_readonly",
}  # fmt: skip
CONSTANTS = {*_CONSTANTS_OF_LATE_5.split(), *_CONSTANTS_OF_7.split(), *CONSTANTS_OF_8}
AFTER_8_2 = {
    "json_validate", "mb_str_pad", "str_increment", "str_decrement", "array_find", "array_find_key", "array_any",
    "array_all", "array_first", "array_last", "mb_trim", "mb_ltrim", "mb_rtrim", "mb_ucfirst", "mb_lcfirst", "fpow",
    "bcround", "bcfloor", "bcceil", "bcdivmod", "roundingmode",
}  # fmt: skip
"""In old code such a name is more likely a framework's helper, so it is a sign only in a port."""
