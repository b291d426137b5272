<?php
if (ModernizeCake::isConfigured('routes')) {
    require APP_PATH . 'config/routes.php';
}
