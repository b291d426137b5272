<?php
// The functions of pgsql.php that only pass their arguments on. An optional link comes first, and shifts the rest.

function pg_query($a, $b = MODERNIZE_ABSENT) { return ModernizePgsql::run('query', 1, array($a, $b)); }
function pg_query_params($a, $b, $c = MODERNIZE_ABSENT) { return ModernizePgsql::run('queryWith', 2, array($a, $b, $c)); }
function pg_prepare($a, $b, $c = MODERNIZE_ABSENT) { return ModernizePgsql::run('prepare', 2, array($a, $b, $c)); }
function pg_execute($a, $b, $c = MODERNIZE_ABSENT) { return ModernizePgsql::run('execute', 2, array($a, $b, $c)); }
function pg_send_query($link, $sql) { return ModernizePgsql::send('query', $link, array($sql)); }
function pg_send_query_params($link, $sql, $values) { return ModernizePgsql::send('queryWith', $link, array($sql, $values)); }
function pg_send_prepare($link, $name, $sql) { return ModernizePgsql::send('prepare', $link, array($name, $sql)); }
function pg_send_execute($link, $name, $values) { return ModernizePgsql::send('execute', $link, array($name, $values)); }
function pg_connection_busy($link) { return false; }
function pg_cancel_query($link) { return ($link = ModernizePgsql::link($link)) && !$link->pending = array(); }

function pg_ping($link = MODERNIZE_ABSENT) { return ($link = ModernizePgsql::link($link)) && $link->ask('query', array('')) && $link->transaction; }
function pg_connection_status($link) { return ($link = ModernizeBridge::objectOf($link)) ? (int) !$link->transaction : false; }
function pg_last_error($link = MODERNIZE_ABSENT) { return ($link = ModernizePgsql::link($link)) ? rtrim($link->error, ".\n") : false; }
function pg_last_notice($link) { return ($link = ModernizePgsql::link($link)) ? $link->notice : false; }
function pg_get_pid($link) { return ($link = ModernizePgsql::link($link)) ? $link->process : false; }
function pg_client_encoding($link = MODERNIZE_ABSENT) { return pg_parameter_status($link, 'client_encoding'); }
function pg_host($link = MODERNIZE_ABSENT) { return ModernizePgsql::given($link, 'host'); }
function pg_port($link = MODERNIZE_ABSENT) { return ModernizePgsql::given($link, 'port'); }
function pg_dbname($link = MODERNIZE_ABSENT) { return ModernizePgsql::given($link, 'dbname'); }
function pg_options($link = MODERNIZE_ABSENT) { return ModernizePgsql::given($link, 'options'); }
function pg_tty($link = MODERNIZE_ABSENT) { return ModernizePgsql::given($link, 'tty'); }

function pg_fetch_row($result, $position = null, $mode = PGSQL_NUM) { return ModernizePgsql::fetch($result, $position, $mode); }
function pg_fetch_assoc($result, $position = null) { return ModernizePgsql::fetch($result, $position, PGSQL_ASSOC); }
function pg_fetch_array($result, $position = null, $mode = PGSQL_BOTH) { return ModernizePgsql::fetch($result, $position, $mode); }
function pg_fetch_result($result, $row, $field = MODERNIZE_ABSENT) { return ($cell = ModernizePgsql::cell($result, $row, $field)) ? $cell[0] : false; }
function pg_field_is_null($result, $row, $field = MODERNIZE_ABSENT) { return ($cell = ModernizePgsql::cell($result, $row, $field)) ? (int) ($cell[0] === null) : false; }
function pg_field_prtlen($result, $row, $field = MODERNIZE_ABSENT) { return ($cell = ModernizePgsql::cell($result, $row, $field)) ? strlen($cell[0]) : false; }
function pg_num_rows($result) { return ($result = ModernizePgsql::result($result)) ? count($result->rows) : false; }
function pg_num_fields($result) { return ($result = ModernizePgsql::result($result)) ? count($result->names) : false; }
function pg_free_result($result) { return ModernizePgsql::result($result) && fclose($result); }
function pg_result_error($result) { return ($result = ModernizeBridge::objectOf($result)) ? $result->error : false; }
function pg_result_status($result, $as = PGSQL_STATUS_LONG) { return ($result = ModernizePgsql::result($result)) ? ($as == PGSQL_STATUS_STRING ? $result->tag : $result->status) : false; }
/** No table has oids since PostgreSQL 12. */
function pg_last_oid($result) { ModernizePgsql::result($result); return false; }
function pg_field_name($result, $offset) { return ModernizePgsql::field($result, $offset, 'name'); }
function pg_field_size($result, $offset) { return ModernizePgsql::field($result, $offset, 'size'); }
function pg_field_type_oid($result, $offset) { return ModernizePgsql::field($result, $offset, 'type'); }
function pg_field_type($result, $offset) { return ($oid = pg_field_type_oid($result, $offset)) ? ModernizePgsql::result($result)->typeName($oid) : false; }
function pg_field_num($result, $name) { return ($result = ModernizePgsql::result($result)) ? $result->column((string) $name) : false; }

// The names from before PHP 4.2.
function pg_exec($a, $b = MODERNIZE_ABSENT) { return pg_query($a, $b); }
function pg_result($result, $row, $field = MODERNIZE_ABSENT) { return pg_fetch_result($result, $row, $field); }
function pg_errormessage($link = MODERNIZE_ABSENT) { return pg_last_error($link); }
function pg_clientencoding($link = MODERNIZE_ABSENT) { return pg_client_encoding($link); }
function pg_setclientencoding($a, $b = MODERNIZE_ABSENT) { return pg_set_client_encoding($a, $b); }
function pg_getlastoid($result) { return pg_last_oid($result); }
function pg_cmdtuples($result) { return pg_affected_rows($result); }
function pg_numrows($result) { return pg_num_rows($result); }
function pg_numfields($result) { return pg_num_fields($result); }
function pg_freeresult($result) { return pg_free_result($result); }
function pg_fieldname($result, $offset) { return pg_field_name($result, $offset); }
function pg_fieldsize($result, $offset) { return pg_field_size($result, $offset); }
function pg_fieldtype($result, $offset) { return pg_field_type($result, $offset); }
function pg_fieldnum($result, $name) { return pg_field_num($result, $name); }
function pg_fieldprtlen($result, $row, $field = MODERNIZE_ABSENT) { return pg_field_prtlen($result, $row, $field); }
function pg_fieldisnull($result, $row, $field = MODERNIZE_ABSENT) { return pg_field_is_null($result, $row, $field); }
