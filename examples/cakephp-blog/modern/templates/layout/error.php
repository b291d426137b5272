<!DOCTYPE html>
<title>Plot 14: Error</title>
<?= $this->fetch('content') ?>
