<?php
if (ModernizeCake::isConfigured('bootstrap')) {
    require APP_PATH . 'config/bootstrap.php';
}
