# A made-up airline. Amounts are in paise, before tax.
carriers:
  - { code: SW, name: Skyway, ticket_prefix: "991", direct: true }

aircraft:
  - code: A320
    name: Airbus A320neo
    cabins:
      business: { rows: [1, 3], layout: AC-DF }
      economy:
        rows: [4, 30]
        layout: ABC-DEF
        blocked: [30B, 30E]
        seat_price: 25000
        premium_rows: [4, 5, 6]
        premium_price: 75000
        exit_rows: [12, 13]
        exit_price: 120000
  - code: B789
    name: Boeing 787-9
    cabins:
      business: { rows: [1, 6], layout: A-DG-K }
      premium_economy: { rows: [7, 10], layout: AC-DEG-HK }
      economy:
        rows: [11, 36]
        layout: ABC-DEG-HJK
        seat_price: 90000
        premium_rows: [11, 12, 13]
        premium_price: 250000
        exit_rows: [24]
        exit_price: 450000

fare_families:
  - id: saver
    name: Saver
    checked_bags: 1
    checked_bag_kg: 15
    change_fee: 250000
    refundable: true
    cancellation_fee: 300000
    closing_hours: 3
    name_correction_fee: 50000
  - id: flexi
    name: Flexi
    uplift: 120000
    checked_bags: 1
    checked_bag_kg: 20
    includes: [meal]
    free_seats: [standard]
    refundable: true
    cancellation_fee: 50000
  - id: premium
    name: Premium Economy
    cabin: premium_economy
    checked_bags: 2
    includes: [meal, priority]
    change_fee: 300000
    refundable: true
    cancellation_fee: 500000
  - id: business
    name: Business
    cabin: business
    cabin_bag_kg: 12
    checked_bags: 2
    checked_bag_kg: 32
    includes: [meal, priority, lounge]
    refundable: true

passengers:
  child: { percent: 75 }
  infant: { amount: 150000 }

buckets:
  - { until_percent: 40, fare_percent: 100 }
  - { until_percent: 70, fare_percent: 125 }
  - { until_percent: 90, fare_percent: 160 }
  - { until_percent: 100, fare_percent: 220 }

charges:
  - { id: asf, name: Aviation security fee, amount: 23600, countries: [IN] }
  - { id: udf, name: User development fee, amount: 35000, countries: [IN], scope: domestic }
  - { id: udf-abroad, name: User development fee, amount: 95000, countries: [IN], scope: international }
  - { id: departure, name: Airport departure charge, amount: 280000, countries: [AE, SG] }
  - { id: uk-departure, name: UK departure charges, amount: 1200000, countries: [GB] }

addons:
  - { id: bag, kind: bag, name: Extra 15 kg bag, price: 190000, refundable: true }
  - { id: meal, kind: meal, name: Hot meal, price: 45000, refundable: true }
  - { id: priority, kind: priority, name: Priority boarding, price: 40000 }
  - { id: lounge, kind: lounge, name: Lounge access, price: 140000, refundable: true }
  - { id: insurance, kind: insurance, name: Travel insurance, price: 24900 }

bundles:
  - { id: comfort, name: Comfort bundle, includes: [meal, priority], price: 69900, refundable: true }
  - { id: works, name: The works, includes: [bag, meal, priority, lounge], price: 329900, refundable: true }

connections:
  domestic: 50
  international: 120
  airports:
    - { code: DEL, domestic: 75, international: 150 }
    - { code: BOM, domestic: 60 }
