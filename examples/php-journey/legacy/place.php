<?php
require 'common.php';
$problem = '';
if ($_POST) {
    if (posted('t') == '' || strlen(posted('t')) > 30) {
        $problem = 'Give a title of up to 30 letters.';
    } elseif (!ctype_digit(posted('p')) || posted('p') > 500) {
        $problem = 'Give a price of up to 500 pounds.';
    } else {
        $photo = $_FILES['f']['error'] == UPLOAD_ERR_OK ? $_FILES['f']['size'] . ' bytes' : '';
        $values = array(posted('t'), posted('d'), posted('s'), (int) posted('p'), isset($_POST['u']) ? 1 : 0, $photo);
        query('INSERT INTO adverts VALUES (NULL, ?, ?, ?, ?, ?, ?)', $values);
        go('/');
    }
}
top('Place an advert');
?>
<p><?php echo $problem ?></p>
<form method="post" enctype="multipart/form-data">
<label>Title <input name="t" value="<?php echo h(posted('t')) ?>"></label>
<label>Details <textarea name="d"><?php echo h(posted('d')) ?></textarea></label>
<label>Section <select name="s"><option value="sale">For sale<option value="wanted">Wanted</select></label>
<label>Price <input name="p" value="0"></label>
<label><input type="checkbox" name="u"> Urgent</label>
<label>Photo <input type="file" name="f"></label>
<input type="submit" value="Place it">
</form>
