"""The PHP in which functions, classes and constants first appear, by their names in lower case."""

from modernize.languages.php.syntax.features import LATE_5, PHP_7, PHP_8

_OF_LATE_5 = """
    dateinterval dateperiod datetimeimmutable datetime::createfromformat date_diff lcfirst str_getcsv array_replace
    array_column hex2bin boolval password_hash password_verify http_response_code json_last_error yield
"""
"""`yield` is among them, since PHP 5.2 reads `yield($a)` as a call."""
_OF_7 = "intdiv random_int random_bytes"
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

LIBRARY_SINCE = {
    name: version for version, names in ((LATE_5, _OF_LATE_5), (PHP_7, _OF_7), (PHP_8, _OF_8)) for name in names.split()
}
CONSTANTS_OF_8 = {
    "filter_validate_bool", "filter_flag_global_range", "date_iso8601_expanded", "imagetype_avif", "img_avif",
    "t_attribute", "t_match", "t_nullsafe_object_operator", "t_name_qualified", "t_name_fully_qualified",
    "t_name_relative", "t_enum", "t_readonly",
}  # fmt: skip
AFTER_8_2 = {
    "json_validate", "mb_str_pad", "str_increment", "str_decrement", "array_find", "array_find_key", "array_any",
    "array_all", "array_first", "array_last", "mb_trim", "mb_ltrim", "mb_rtrim", "mb_ucfirst", "mb_lcfirst", "fpow",
    "bcround", "bcfloor", "bcceil", "bcdivmod", "roundingmode",
}  # fmt: skip
"""In old code such a name is more likely a framework's helper, so it is a sign only in a port."""
