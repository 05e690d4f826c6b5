# Three made-up airlines, sold as their agent. Amounts are in cents, before tax.
carriers:
  - { code: BS, name: BlueSky, ticket_prefix: "992", direct: false }
  - { code: AL, name: AeroLine, ticket_prefix: "993", direct: false }
  - { code: CH, name: Coastal Hopper, ticket_prefix: "994", direct: false }

aircraft:
  - code: B738
    name: Boeing 737-800
    cabins:
      business: { rows: [1, 4], layout: AC-DF }
      economy:
        rows: [7, 30]
        layout: ABC-DEF
        seat_price: 1200
        premium_rows: [7, 8, 9]
        premium_price: 3900
        exit_rows: [16, 17]
        exit_price: 4900
  - code: A321
    name: Airbus A321neo
    cabins:
      business: { rows: [1, 4], layout: AC-DF }
      premium_economy: { rows: [5, 9], layout: AC-DF }
      economy:
        rows: [10, 34]
        layout: ABC-DEF
        seat_price: 1900
        premium_rows: [10, 11, 12]
        premium_price: 6900
        exit_rows: [18, 19]
        exit_price: 8900

fare_families:
  - { id: basic, name: Basic, carriers: [CH], cabin_bag_kg: 10, changeable: false, name_correction_fee: 5000 }
  - { id: main, name: Main, carriers: [BS, AL], cabin_bag_kg: 10, change_fee: 7500, free_seats: [standard] }
  - id: flex
    name: Refundable
    uplift_percent: 30
    uplift: 2500
    cabin_bag_kg: 10
    checked_bags: 1
    free_seats: [standard, premium]
    refundable: true
    closing_hours: 1
  - id: premium
    name: Premium Economy
    cabin: premium_economy
    cabin_bag_kg: 10
    checked_bags: 1
    includes: [meal, priority]
    refundable: true
    cancellation_fee: 10000
  - id: business
    name: Business
    cabin: business
    cabin_bag_kg: 14
    checked_bags: 2
    checked_bag_kg: 32
    includes: [meal, priority, lounge]
    refundable: true

passengers:
  infant: { percent: 0 }

buckets:
  - { until_percent: 50, fare_percent: 100 }
  - { until_percent: 80, fare_percent: 130 }
  - { until_percent: 100, fare_percent: 180 }

taxes:
  - { name: US transportation tax, percent: "7.5", countries: [US], scope: domestic }

charges:
  - { id: segment, name: Flight segment tax, amount: 530, countries: [US] }
  - { id: security, name: Security fee, amount: 560, countries: [US] }
  - { id: facility, name: Passenger facility charge, amount: 450, countries: [US] }

addons:
  - { id: bag, kind: bag, name: Checked bag, price: 3500, refundable: true }
  - { id: meal, kind: meal, name: Meal, price: 1400, refundable: true }
  - { id: priority, kind: priority, name: Priority boarding, price: 2500 }
  - { id: lounge, kind: lounge, name: Lounge pass, price: 5900, refundable: true }
  - { id: insurance, kind: insurance, name: Trip protection, price: 2200 }

bundles:
  - { id: road-warrior, name: Road warrior, includes: [bag, priority, lounge], price: 9900, refundable: true }

connections:
  domestic: 45
  airports:
    - { code: JFK, domestic: 60 }
    - { code: ORD, domestic: 50 }
