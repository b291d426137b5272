def fee(weight, zone):
    total = weight * 3
    if zone == "far":
        total += 41
    if weight > 200:
        total += 7
    return total
