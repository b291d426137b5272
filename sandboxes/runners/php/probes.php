<?php
// Gathers what the probes see, and writes the record that formats/probes.py describes. Runs on PHP 5.2 to 8.
// It keeps no array or object of the side's, and calls nothing that leaves a trace, such as a preg_ function.

final class ModernizeProbes
{
    // Only the command-line interpreter can reach the runner's descriptors, so the hosts pass this file on.
    const RECORD_FILE = '/tmp/.modernize-probes';
    const BELOW = 1, EQUAL = 2, ABOVE = 4, PATTERN = 8;

    // A hot loop pays for its first turns only. Higher limits would see more of it, and slow every case.
    const MAX_HITS = 256, MAX_EVALUATIONS = 256, MAX_LOOK_UPS = 16, MAX_SWITCHES = 1024;
    // More would give the search more to try, and make each record longer.
    const MAX_MEMBERS = 32, MAX_TEXTS = 600, MAX_TEXT_BYTES = 64;
    // Of a list that is looked in. One case notes only some of its members, and which depends on what it looks for.
    const MAX_LIST = 256;
    // Far above a double's error on sums of money, and far below a cent.
    const ROUNDING_ERROR = 0.000001;

    public static $latchMark, $closed = array(), $unentered = array(), $subjects = array(), $isPassing = false;
    private static $taken = array(), $numbers = array(), $texts = array(), $textCount = 0;
    private static $lastPairs = array();
    private static $work = array(), $spent = array(), $visits = array(), $held = array(), $hasEnded = false;

    /** Probed code tests a latch in line, and skips the probes behind it once it is closed. See latches.py. */
    private static function close($latch)
    {
        if (isset(self::$closed[$latch])) {
            return;
        }
        self::$closed[$latch] = true;
        if (self::$latchMark === 'CONSTANT') {
            define("MODERNIZE_LATCH_$latch", true);
        } elseif (self::$latchMark === 'GLOBAL') {
            $GLOBALS["MODERNIZE_LATCH_$latch"] = true;
        }
    }

    /** A further argument is a probe of the condition's operands, which has already run. */
    public static function yes($branch)
    {
        if (isset(self::$taken[$branch])) {
            if (++self::$taken[$branch] === self::MAX_HITS) {
                self::close(2 * $branch);
            }
            return true;
        }
        self::$taken[$branch] = 1;
        // Nothing is sure to run after a shutdown function or a destructor, so what they reach is written at once.
        if (self::$hasEnded) {
            self::write();
        }
        return true;
    }

    public static function no($branch)
    {
        return !self::yes($branch);
    }

    public static function either($branch, $value)
    {
        self::yes($value ? $branch : $branch + 1);
        return $value;
    }

    public static function replacement($isTaken, $value)
    {
        self::$isPassing = $isTaken;
        return $value;
    }

    public static function unlessReplaced($branch, $value)
    {
        self::arrive($branch);
        return $value;
    }

    public static function arrive($branch)
    {
        self::$isPassing ? self::$isPassing = false : self::yes($branch);
    }

    /** `$spelling` is the probe for two strings that differ as text, and may still be equal as numbers. */
    public static function both($probe, $left, $right, $spelling = null)
    {
        isset(self::$spent[$probe]) || self::compare($probe, $left, $right, $spelling);
        return true;
    }

    public static function left($probe, $left, $right, $spelling = null)
    {
        isset(self::$spent[$probe]) || self::compare($probe, $left, $right, $spelling);
        return $left;
    }

    public static function right($probe, $right, $left, $spelling = null)
    {
        isset(self::$spent[$probe]) || self::compare($probe, $left, $right, $spelling);
        return $right;
    }

    public static function against($probe, $right, $spelling = null)
    {
        if (!isset(self::$spent[$probe])) {
            self::compare($probe, array_pop(self::$held[$probe]), $right, $spelling);
        }
        return $right;
    }

    /** Of a switch, whose labels have these probes. One that is seldom reached must not keep the latch open. */
    public static function subject($first, $last, $value)
    {
        self::$subjects[$first] = self::plain($value);
        if (self::visit($first) === self::MAX_SWITCHES) {
            for ($probe = $first; $probe <= $last; $probe++) {
                self::spend($probe, self::MAX_EVALUATIONS);
                self::close(2 * $probe + 1);
            }
        }
        return $value;
    }

    public static function hold($probe, $value)
    {
        isset(self::$spent[$probe]) || self::$held[$probe][] = self::plain($value);
        return $value;
    }

    public static function holdLength($probe, $value)
    {
        self::hold($probe, is_string($value) ? strlen($value) : $value);
        return $value;
    }

    public static function holdValues($probe, $value)
    {
        if (!isset(self::$spent[$probe])) {
            $members = array();
            foreach (is_array($value) ? array_slice($value, 0, self::mostHeld($value)) : array($value) as $member) {
                $members[] = self::plain($member);
            }
            self::$held[$probe][] = $members;
        }
        return $value;
    }

    public static function holdKeys($probe, $value)
    {
        if (!isset(self::$spent[$probe])) {
            self::$held[$probe][] = is_array($value) ? self::keys($value) : array();
        }
        return $value;
    }

    /** A built-in function has returned, and `$count` of its arguments are held. */
    public static function called($probe, $recorder, $count, $result)
    {
        if (!isset(self::$spent[$probe])) {
            $arguments = array_pad(array_splice(self::$held[$probe], -$count), 3, null);
            self::spend($probe, $recorder === 'among' ? self::MAX_EVALUATIONS / self::MAX_LOOK_UPS : 1);
            self::$recorder($probe, $arguments, $result);
        } else {
            self::visit($probe);
        }
        return $result;
    }

    public static function cast($probe, $value)
    {
        if (is_int($value)) {
            self::visit($probe);
        } elseif (!isset(self::$spent[$probe])) {
            self::spend($probe, 1);
            self::truncated($probe, array($value));
        }
        return $value;
    }

    public static function truth($probe, $value)
    {
        if (!isset(self::$spent[$probe])) {
            self::compare($probe, self::plain($value), is_string($value) ? '0' : 0);
        }
        return $value;
    }

    public static function wants($probe)
    {
        return self::visit($probe) <= self::MAX_LOOK_UPS;
    }

    public static function emptiness($probe, $value, $keys)
    {
        foreach ($keys as $key) {
            if (!is_array($value) || !(is_int($key) || is_string($key))) {
                return false;
            }
            $value = isset($value[$key]) ? $value[$key] : null;
        }
        self::truth($probe, $value);
        return false;
    }

    public static function lookUp($probe, $key, $table)
    {
        if (is_array($table)) {
            $isList = is_int($key) && isset($table[0], $table[count($table) - 1]);
            $isList ? self::numbers($probe, $key, count($table)) : self::among($probe, array($key, self::keys($table)));
        }
        return $key;
    }

    private static function keys($table)
    {
        return array_keys(array_slice($table, 0, self::mostHeld($table), true));
    }

    private static function mostHeld($list)
    {
        return count($list) > self::MAX_LIST ? self::MAX_MEMBERS : self::MAX_LIST;
    }

    /** A probe that is spent early leaves its latch to `visit`, since the probes within it share that latch. */
    private static function spend($probe, $cost)
    {
        $used = self::$work[$probe] = isset(self::$work[$probe]) ? self::$work[$probe] + $cost : $cost;
        if ($used >= self::MAX_EVALUATIONS) {
            self::$spent[$probe] = true;
            $cost === 1 && self::close(2 * $probe + 1);
        }
    }

    private static function visit($probe)
    {
        $visits = self::$visits[$probe] = isset(self::$visits[$probe]) ? self::$visits[$probe] + 1 : 1;
        $visits === self::MAX_EVALUATIONS && self::close(2 * $probe + 1);
        return $visits;
    }

    /** A scalar that stands for the value. */
    private static function plain($value)
    {
        if (is_scalar($value) || $value === null) {
            return $value;
        }
        return is_array($value) ? count($value) : true;
    }

    private static function compare($probe, $left, $right, $spelling = null)
    {
        self::spend($probe, 1);
        if (is_int($left) && is_int($right)) {
            self::finiteNumbers($probe, $left, $right);
            return;
        }
        if ((is_float($left) || is_int($left)) && (is_float($right) || is_int($right))) {
            self::numbers($probe, $left, $right);
            return;
        }
        $areTexts = is_string($left) && is_string($right);
        $pair = $areTexts ? array($left, $right) : array(self::plain($left), self::plain($right));
        // A loop often compares the same two texts on every turn, and reading them is the dearest part.
        if (isset(self::$lastPairs[$probe]) && self::$lastPairs[$probe] === $pair && $areTexts) {
            return;
        }
        self::$lastPairs[$probe] = $pair;
        self::compared($probe, $pair);
        if (isset($spelling) && $areTexts && $left !== $right) {
            is_numeric($left) && is_numeric($right) && self::numbers($spelling, (float) $left, (float) $right);
        }
    }

    private static function compared($probe, $pair)
    {
        list($left, $right) = $pair;
        if (!isset($left, $right) || is_bool($left) || is_bool($right)) {
            $isSame = $right === 0 ? !$left : $left === $right;
            self::numbers($probe, $isSame ? 0 : 1, 0);
            return;
        }
        if (is_numeric($left) && is_numeric($right)) {
            self::numbers($probe, (float) $left, (float) $right);
            if (!is_string($left) || !is_string($right)) {
                return;
            }
        } elseif (($first = self::day($left)) && ($second = self::day($right))) {
            self::numbers($probe, $first, $second);
        }
        self::text($probe, $left, $right, $left === $right ? self::EQUAL : self::BELOW);
    }

    /** An ISO date as days from 0001-01-01, which is 1, with any time as a fraction. */
    private static function day($text)
    {
        if (!is_string($text) || !isset($text[9]) || $text[4] !== '-' || $text[7] !== '-') {
            return null;
        }
        list($year, $month, $day, $hour, $minute, $second) = sscanf($text, '%4d-%2d-%2d%*c%2d:%2d:%2d');
        if (!checkdate((int) $month, (int) $day, (int) $year)) {
            return null;
        }
        // Counted from March, so that a leap day ends the year.
        $year -= $month < 3 ? 1 : 0;
        $days = 365 * $year + floor($year / 4) - floor($year / 100) + floor($year / 400);
        $days += floor((153 * (($month + 9) % 12) + 2) / 5) + $day - 306;
        return $days + ($hour * 3600 + $minute * 60 + $second) / 86400;
    }

    private static function among($probe, $arguments)
    {
        list($wanted, $members) = $arguments;
        if (!is_scalar($wanted) || is_bool($wanted)) {
            return;
        }
        $members = (array) $members;
        if (count($members) > self::MAX_MEMBERS) {
            $first = array_search($wanted, $members, true);
            $first = $first === false ? (crc32(self::spelled($wanted)) & 0xffff) % count($members) : $first;
            $members = array_slice(array_merge($members, $members), $first, self::MAX_MEMBERS);
        }
        foreach ($members as $member) {
            if (is_numeric($wanted) && is_numeric($member)) {
                self::numbers($probe, (float) $wanted, (float) $member);
            }
            if (isset($member) && !is_bool($member)) {
                $isEqual = self::spelled($wanted) === self::spelled($member);
                self::text($probe, $wanted, $member, $isEqual ? self::EQUAL : self::BELOW);
            }
        }
    }

    private static function matchedDelimited($probe, $arguments, $result)
    {
        if (is_string($arguments[0]) && ($pattern = ltrim($arguments[0])) !== '') {
            $end = strrpos($pattern, strtr($pattern[0], '([{<', ')]}>'));
            $end && self::matched($probe, array((string) substr($pattern, 1, $end - 1), $arguments[1]), $result);
        }
    }

    private static function wasSplit($probe, $arguments, $result)
    {
        self::matchedDelimited($probe, $arguments, is_array($result) && count($result) > 1);
    }

    private static function wasReplaced($probe, $arguments, $result)
    {
        if (isset($arguments[2]) && is_string($arguments[2])) {
            self::matchedDelimited($probe, array($arguments[0], $arguments[2]), $result !== $arguments[2]);
        }
    }

    private static function matched($probe, $arguments, $result)
    {
        self::text($probe, $arguments[1], $arguments[0], self::PATTERN | ($result ? self::EQUAL : self::BELOW));
    }

    private static function ties($probe, $arguments)
    {
        $earlier = array();
        foreach ($arguments as $members) {
            foreach (array_slice((array) $members, 0, self::MAX_MEMBERS) as $member) {
                foreach (array_slice($earlier, -3) as $other) {
                    self::compared($probe, array($other, $member));
                }
                $earlier[] = $member;
            }
        }
    }

    /** A length against the end of the part that is cut out. */
    private static function cut($probe, $arguments)
    {
        list($length, $start, $size) = $arguments;
        if (is_int($length) && is_int($start)) {
            self::numbers($probe, $length, $start < 0 ? -$start : $start + (is_int($size) ? abs($size) : 0));
        }
    }

    private static function rounded($probe, $arguments)
    {
        if (is_numeric($arguments[0])) {
            $scaled = abs((float) $arguments[0]) * pow(10, is_int($arguments[1]) ? $arguments[1] : 0);
            // 1.005 is a half to its author, although its double lies just below.
            self::numbers($probe, round($scaled - floor($scaled), 9), 0.5);
        }
    }

    /** The next probe sees results such as 28.999999999999996, which lose a whole unit. */
    private static function truncated($probe, $arguments)
    {
        if (is_numeric($arguments[0])) {
            $value = (float) $arguments[0];
            $whole = floor($value + 0.5);
            self::numbers($probe, abs($value) - floor(abs($value)), 0.5);
            abs($value - $whole) < self::ROUNDING_ERROR && self::numbers($probe + 1, $value, $whole);
        }
    }

    private static function divided($probe, $arguments)
    {
        if (is_int($arguments[0]) && is_int($arguments[1]) && $arguments[1]) {
            self::numbers($probe, abs($arguments[0] % $arguments[1] / $arguments[1]), 0.5);
        }
    }

    private static function numbers($probe, $left, $right)
    {
        is_finite($left) && is_finite($right) && self::finiteNumbers($probe, $left, $right);
    }

    private static function finiteNumbers($probe, $left, $right)
    {
        if ($left < $right) {
            $flag = self::BELOW;
            $distance = $right - $left;
        } elseif ($left > $right) {
            $flag = self::ABOVE;
            $distance = $left - $right;
        } else {
            $flag = self::EQUAL;
            $distance = INF;
        }
        if (!isset(self::$numbers[$probe])) {
            self::$numbers[$probe] = array($flag, $left, $right, $distance);
        } elseif ($distance < self::$numbers[$probe][3]) {
            self::$numbers[$probe] = array(self::$numbers[$probe][0] | $flag, $left, $right, $distance);
        } else {
            self::$numbers[$probe][0] |= $flag;
        }
    }

    private static function spelled($value)
    {
        return is_float($value) && !is_finite($value) ? '' : (string) substr((string) $value, 0, self::MAX_TEXT_BYTES);
    }

    private static function text($probe, $left, $right, $flags)
    {
        $right = self::spelled($right);
        if (isset(self::$texts[$probe][$right])) {
            list($known, $kept) = self::$texts[$probe][$right];
            self::$texts[$probe][$right] = array($known | $flags, $known & self::BELOW ? $kept : self::spelled($left));
        } elseif (self::$textCount < self::MAX_TEXTS) {
            if (isset(self::$texts[$probe]) && count(self::$texts[$probe]) >= self::MAX_MEMBERS) {
                return;
            }
            ++self::$textCount;
            self::$texts[$probe][$right] = array($flags, self::spelled($left));
        }
    }

    /** A shutdown function that calls exit cancels those after it, so the record is written first and last. */
    public static function end()
    {
        self::$hasEnded = true;
        self::write();
        register_shutdown_function(array(__CLASS__, 'write'));
    }

    public static function write()
    {
        $branches = $numbers = $texts = '';
        foreach (array_filter(self::$taken) as $branch => $count) {
            $branches .= pack('VV', $branch, $count);
            self::$taken[$branch] = 0;
        }
        foreach (self::$numbers as $probe => $seen) {
            $numbers .= pack('VVdd', $probe, $seen[0], $seen[1], $seen[2]);
        }
        foreach (self::$texts as $probe => $rights) {
            foreach ($rights as $right => $seen) {
                $texts .= pack('VVC', $probe, $seen[0], strlen($seen[1])) . $seen[1];
                $texts .= chr(strlen((string) $right)) . $right;
            }
        }
        self::$numbers = self::$texts = self::$lastPairs = array();
        $record = '';
        foreach (array('B' => $branches, 'N' => $numbers, 'T' => $texts) as $tag => $content) {
            $record .= $content === '' ? '' : $tag . pack('V', strlen($content)) . $content;
        }
        if ($record === '') {
            return;
        }
        $hasDescriptors = PHP_SAPI === 'cli' && version_compare(PHP_VERSION, '5.3.6', '>=');
        set_error_handler(array(__CLASS__, 'ignore'));
        file_put_contents($hasDescriptors ? 'php://fd/7' : self::RECORD_FILE, $record, FILE_APPEND);
        restore_error_handler();
    }

    public static function ignore()
    {
        return true;
    }
}

register_shutdown_function(array('ModernizeProbes', 'end'));
