// Shows how many characters are left as one types.
function countDown(fieldId, counterId, limit) {
	var field = document.getElementById(fieldId);
	var counter = document.getElementById(counterId);
	function update() {
		var left = limit - field.value.length;
		counter.innerHTML = left + ' characters left';
		counter.className = left < 0 ? 'over' : '';
	}
	field.onkeyup = field.onchange = update;
	update();
}

function toggle(id) {
	var style = document.getElementById(id).style;
	style.display = style.display == 'none' ? '' : 'none';
	return false;
}
