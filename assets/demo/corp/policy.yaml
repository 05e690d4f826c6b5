# Amounts are in cents.
applies_to: { everyone: true }
time_zone: America/Los_Angeles
approver: manager

rules:
  - id: domestic-cap
    text: A domestic round trip may cost $700, all in. More needs your manager's approval.
    effect: approval
    when: { vertical: flights, route: domestic }
    per_order_max: 70000
  - id: economy
    text: Flights of up to four hours are flown in economy.
    when: { flight_minutes_up_to: 240 }
    cabins: [economy]
  - id: long-flights
    text: Flights of over four hours may be flown in premium economy.
    when: { flight_minutes_over: 240 }
    cabins: [economy, premium_economy]
  - id: preferred-carriers
    text: BlueSky and AeroLine are preferred.
    when: { vertical: flights }
    preferred_suppliers: [BlueSky, AeroLine]
  # The company card pays only for what some ceiling covers, and this one covers hotels too.
  - id: trip-cap
    text: A whole trip, with its hotel, may cost $3,000. More needs your manager's approval.
    effect: approval
    per_trip_max: 300000
