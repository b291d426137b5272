<?php
/** Valid from PHP 5.2 to 8. Every latch in every.php has closed before its last turn, which alone is shown. */
require_once 'every.php';

function hot($n, $word)
{
    $rows = array(1, 2);
    for ($turn = 0; $turn < $n; $turn++) { // turns
        if ($turn == 2998) $rows = array(); // late
        elseif ($turn % 2) continue; // chain
        if ($turn > 1000 && $turn - 1 > 5000) echo 'never'; // late operand
        foreach ($rows as $row) $last = $row; // rows
        switch ($turn == 2998 ? 1 : 0) {
            case 0:
            case 1: // fallen into
        }
        switch (intval($turn / 1499)) {
            case 0:
            case 1:
                break;
            case 2: // after a break
        }
    }
    for ($turn = 0; $turn < 300 && $n == 3000; $turn++) {
        ob_start();
        @run(4, $word);
        ob_end_clean();
    }
    return run(4, $word);
}
